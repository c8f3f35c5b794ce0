#include <stdio.h>

int main(void)
{
    (void)puts("weir " WEIR_VERSION);
    return 0;
}
