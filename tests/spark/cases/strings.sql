-- FROM strings
concat(s, p), s || p || n, concat(s), concat(s, NULL), concat(n, 1.50)
concat_ws('-', s, p, n), concat_ws(p, s, 'x'), concat_ws(',', array(s, p), 'z', NULL), concat_ws(',', NULL)
lower(s), upper(s), lcase(p), ucase(n)
initcap(s)
trim(s), ltrim(s), rtrim(s), btrim(s)
trim(p FROM s), trim(BOTH 'ah ' FROM s), trim(LEADING 'a' FROM s), trim(TRAILING p FROM s), btrim(s, p)
ltrim('a', s), rtrim('a', s), trim('a', s)
length(s), char_length(s), character_length(n), len(s), octet_length(s), length(binary(s))
substring(s, n), substring(s, n, 2), substr(s, 0, 2), substring(s, 2, n), substring(s FROM 2 FOR 3), substr(s, -5, 3)
left(s, n), right(s, n)
lpad(s, n), lpad(s, 7, p), rpad(s, n, 'xé'), rpad(s, 5), lpad(n, 4, '0')
repeat(p, n), reverse(s), ascii(s), ascii(p)
replace(s, p), replace(s, p, '<>'), translate(s, 'alé', 'Xü'), translate(s, 'aa', 'xy'), translate(s, p, '')
instr(s, p), locate(p, s), locate(p, s, n)
position(p IN s), position(p, s, 4)
contains(s, p), startswith(s, p), endswith(s, p)
split_part(s, p, n)
split_part(s, ',', 2), split_part(s, ' ', -2), split_part(s, '', 1), split_part(s, '', -1)
substring_index(s, p, n), substring_index(s, ',', 2), substring_index(s, 'aa', -2)
split(s, ' '), split(s, ',', 2), split(s, '[, ]+'), split(s, '(?=b)')
split(p, ''), split(s, '', 2)
split(s, p, n)
s RLIKE '^\\w+$', s RLIKE '\\d{2}', s REGEXP '(?i)HELLO', regexp_like(s, p), s NOT RLIKE r'\s$', s RLIKE '(a)\\1'
s RLIKE '(?iu)école', s RLIKE '\\p{Alpha}{5}', s RLIKE '\\p{L}{5}', s RLIKE '[\\w-.]{6}', s RLIKE '\\u00e9', s RLIKE '\\bve\\b', s RLIKE '_.'
s RLIKE '('
s RLIKE '[a-z&&[^l]]' -- refused
regexp_extract(s, '([a-z]+)(\\d+)?'), regexp_extract(s, '([a-z]+)(\\d+)?', 2), regexp_extract(s, '\\S+$', 0)
regexp_extract(s, 'a', 1)
regexp_extract_all(s, '(\\d+)')
regexp_replace(s, '\\s+', '_'), regexp_replace(s, '(\\w)(\\w)', '$2$1\\$'), regexp_replace(s, '[^a-z]', p), regexp_replace(s, '(?<x>b)', '$10')
regexp_replace(s, 'b', '$')
md5(s), sha1(s), sha(p), sha2(s, 256), sha2(s, 512), sha2(p, 384), hex(s), hex(n)
md5(n)
'a\tb\'c\u00e9\101\q', "double ""quoted""", 'it''s', 'side' 'by', r'\n', X'1f'
length(uuid()) AS n, rand() < 1 AS small
hex(substring(binary(s), 2, 2))
lpad(binary(p), 3) -- refused
concat(binary(p), p) -- refused
concat(binary(p), binary(p)) = binary(p), reverse(n), replace(n, 1, 2.5), instr(n, 0)
hex(1.5) -- refused
s RLIKE '^.+$', regexp_replace(s, '$', '!'), regexp_replace(s, '\\W', ''), regexp_replace(s, '[[:alpha:]]', '') AS x -- refused
s RLIKE '^.+$', regexp_replace(s, '$', '!'), regexp_replace(s, '\\W', '')
SELECT regexp_replace(s, '\\b', '|') FROM strings WHERE id <> 6
SELECT id FROM strings ORDER BY s -- ordered
SELECT split(s, 'a*'), regexp_extract_all(s, '[a-c]*', 0), regexp_replace(s, 'a*', '-') FROM strings WHERE id <> 6
s RLIKE '(?i)école' -- refused
s RLIKE '(?U)\\w+' -- refused
lower('@AZ[`az{'), upper('@AZ[`az{'), lower(concat(p, '@AZ[`az{')), upper(concat('@AZ[`az{', p))
