"""Random queries whose results are fully determined, up to the rounding of floats."""

from dataclasses import dataclass, field
from random import Random

# An "approx" column holds rounded floats, so nothing may group, join, filter or order by it.
# A "double" holds multiples of 0.25, whose sums are exact.
BASE_COLUMNS = {
    "k": "int",
    "g": "string",
    "v": "int",
    "x": "double",
    "t": "time",
    "d": "date",
    "m": "decimal",
}
NUMBERS = ("int", "double", "decimal")


@dataclass
class Relation:
    source: str  # what may follow FROM
    columns: dict[str, str]
    # An upper bound on the number of base tables multiplied together, which keeps results small.
    factors: int = 1

    def of_kind(self, *kinds):
        return [name for name, kind in self.columns.items() if kind in kinds]

    @property
    def exact(self):
        return [name for name, kind in self.columns.items() if kind != "approx"]


@dataclass
class Query:
    """One random query over `tables`."""

    random: Random
    tables: list[Relation]
    streaming: bool = False
    ctes: list[str] = field(default_factory=list)
    names: int = 0

    def build(self, depth):
        """Returns the SQL, and the result as a Relation without a source."""
        result = self.relation(depth)
        prefix = f"WITH {', '.join(self.ctes)} " if self.ctes else ""
        return f"{prefix}SELECT * FROM {result.source}", Relation("", result.columns, result.factors)

    def name(self, prefix):
        self.names += 1
        return f"{prefix}{self.names}"

    def relation(self, depth):
        if depth == 0:
            return self.random.choice(self.tables)
        operators = [self.project, self.aggregate, self.aggregate, self.distinct, self.explode, self.union]
        if not self.streaming:
            operators += [
                self.join,
                self.join,
                self.join,
                self.window,
                self.window,
                self.subquery,
                self.limit,
            ]
        return self.random.choice(operators)(self.relation(depth - 1), depth - 1)

    def select(self, outputs, rest, factors, distinct=""):
        """`outputs` are (expression, kind). The result is a subquery or a CTE."""
        named = {self.name("c"): output for output in outputs}
        sql = f"SELECT {distinct}{', '.join(f'{text} AS {name}' for name, (text, _) in named.items())} {rest}"
        return self.wrap(sql, {name: kind for name, (_, kind) in named.items()}, factors)

    def wrap(self, sql, columns, factors):
        if self.random.random() < 0.7:
            return Relation(f"({sql})", columns, factors)
        name = self.name("cte")
        self.ctes.append(f"{name} AS ({sql})")
        return Relation(name, columns, factors)

    def some(self, items, least, most):
        return self.random.sample(items, min(len(items), self.random.randint(least, most)))

    def value(self, relation, name):
        kind = relation.columns[name]
        forms = {
            "int": [
                ("{} % 3", "int"),
                ("coalesce({}, 0) + 1", "int"),
                ("nullif({}, 2)", "int"),
                ("size(filter(array(1, 2, 3), e -> e > {}))", "int"),
            ],
            "string": [("upper({})", "string"), ("length({})", "int")],
            "time": [("date_trunc('hour', {})", "time"), ("to_date({})", "date")],
            "date": [("to_date(date_trunc('week', {}))", "date"), ("date_trunc('month', {})", "time")],
        }
        form, result = self.random.choice([("{}", kind), ("{}", kind), *forms.get(kind, [])])
        return form.format(name), result

    def condition(self, relation):
        if not relation.exact:
            return "true"
        name = self.random.choice(relation.exact)
        tests = {
            "string": ["{} <> 'b'"],
            "time": ["{} > TIMESTAMP '2026-01-02 01:00:00'"],
            "date": ["{} > DATE '2026-01-02'"],
        }.get(relation.columns[name], ["{} > 1", "{} < 3", "{} <> 2"])
        return self.random.choice([*tests, *tests, "{} IS NOT NULL"]).format(name)

    def where(self, relation):
        return f"WHERE {self.condition(relation)}" if self.random.random() < 0.4 else ""

    def kept(self, relation, prefix=""):
        names = self.some(list(relation.columns), 2, 5)
        return [(prefix + name, relation.columns[name]) for name in names]

    def project(self, below, _depth):
        outputs = [self.value(below, name) for name in self.some(list(below.columns), 2, 6)]
        return self.select(outputs, f"FROM {below.source} {self.where(below)}", below.factors)

    def distinct(self, below, depth):
        outputs = [self.value(below, name) for name in self.some(below.exact, 1, 3)]
        if not outputs:
            return self.project(below, depth)
        return self.select(outputs, f"FROM {below.source}", below.factors, "DISTINCT ")

    def explode(self, below, _depth):
        first = self.random.choice([*below.of_kind("int"), "1"])
        item = self.name("item")
        view = f"LATERAL VIEW explode(array({first}, 2)) {self.name('e')} AS {item}"
        return self.select([*self.kept(below), (item, "int")], f"FROM {below.source} {view}", below.factors)

    def call(self, below):
        name = self.random.choice(list(below.columns))
        kind = below.columns[name]
        forms = [("count(*)", "int"), ("count({})", "int"), ("min({})", kind), ("max({})", kind)]
        if kind != "approx":
            forms += [("count(DISTINCT {})", "int")]
        if kind in (*NUMBERS, "approx"):
            forms += [("sum({})", kind)] * 3 + [("avg({})", "decimal" if kind == "decimal" else "approx")]
        if kind in ("int", "double"):
            forms += [("stddev({})", "approx"), ("var_pop({})", "approx"), ("percentile({}, 0.5)", "approx")]
            forms += [("sum(DISTINCT {})", kind), ("count_if({} > 1)", "int")]
        form, result = self.random.choice(forms)
        only = f" FILTER (WHERE {self.condition(below)})" if self.random.random() < 0.15 else ""
        return form.format(name) + only, result

    def aggregate(self, below, _depth):
        keys = [self.value(below, name) for name in self.some(below.exact, 0, 2)]
        form = self.random.choice(["{}"] * 6 + ["ROLLUP({})", "CUBE({})", "GROUPING SETS (({}), (), ())"])
        group = "GROUP BY " + form.format(", ".join(text for text, _ in keys)) if keys else ""
        if keys and form != "{}":
            keys += self.some([("grouping_id()", "int"), (f"int(grouping({keys[0][0]}))", "int")], 0, 1)
        having = self.random.choice(["", "", "HAVING count(*) > 1", "HAVING count(*) % 2 = 1"])
        calls = [self.call(below) for _ in range(self.random.randint(1, 3))]
        return self.select(
            keys + calls, f"FROM {below.source} {self.where(below)} {group} {having}", below.factors
        )

    def window(self, below, depth):
        if len(below.exact) < 2:
            return self.project(below, depth)
        keys = [self.value(below, name)[0] for name in self.some(below.exact, 1, 2)]
        partition = f"PARTITION BY {', '.join(keys)}" if self.random.random() < 0.9 else ""
        # Only exact columns are kept, and all of them order the rows, so tied rows are equal.
        order = self.random.sample(below.exact, len(below.exact))
        order[0] += self.random.choice(["", "", "", " DESC", " NULLS LAST"])
        total, partial = f"{partition} ORDER BY {', '.join(order)}", f"{partition} ORDER BY {order[0]}"
        name = self.random.choice(below.exact)
        forms = [
            (f"rank() OVER ({partial})", "int"),
            (f"count({name}) OVER ({partition})", "int"),
            (f"max({name}) OVER ({partial})", below.columns[name]),
            (f"lag({name}) OVER ({total})", below.columns[name]),
            (f"lead({name}, 2) OVER ({total})", below.columns[name]),
            (f"min({name}) OVER ({total} ROWS BETWEEN 2 PRECEDING AND 1 PRECEDING)", below.columns[name]),
            (f"count({name}) OVER ({total} ROWS BETWEEN 1 PRECEDING AND CURRENT ROW)", "int"),
        ]
        outputs = [(column, below.columns[column]) for column in self.some(below.exact, 2, 4)]
        if self.random.random() < 0.3:
            rest = f"QUALIFY row_number() OVER ({total}) <= {self.random.randint(1, 2)}"
            return self.select(outputs, f"FROM {below.source} {rest}", below.factors)
        # Two windows may order equal rows differently, so a query has one that depends on ties.
        calls = [self.random.choice(forms), *self.some(forms[:3], 0, 1)]
        return self.select(outputs + calls, f"FROM {below.source}", below.factors)

    def partner(self, below, depth):
        """Another relation, and a column of each that can be compared."""
        other = self.relation(self.random.randint(0, depth))
        pairs = [(a, b) for a in below.exact for b in other.of_kind(below.columns[a])]
        if not pairs or below.factors + other.factors > 3:
            return None, None, None
        return other, *self.random.choice(pairs)

    def join(self, below, depth):
        other, left, right = self.partner(below, depth)
        if not other:
            return self.project(below, depth)
        kind = self.random.choice(["", "", "LEFT", "LEFT", "RIGHT", "FULL", "LEFT SEMI", "LEFT ANTI"])
        on = f"a.{left} {self.random.choice(['=', '=', '=', '<=>'])} b.{right}"
        if below.of_kind("int") and other.of_kind("int") and self.random.random() < 0.2:
            on += f" AND a.{below.of_kind('int')[-1]} <= b.{other.of_kind('int')[-1]}"
        outputs = self.kept(below, "a.") + ([] if " " in kind else self.kept(other, "b."))
        rest = f"FROM {below.source} a {kind} JOIN {other.source} b ON {on}"
        return self.select(outputs, rest, below.factors + other.factors)

    def subquery(self, below, depth):
        other, left, right = self.partner(below, depth)
        if not other:
            return self.project(below, depth)
        exists = f"EXISTS (SELECT 1 FROM {other.source} b WHERE a.{left} = b.{right})"
        tests = [exists, f"NOT {exists}", f"a.{left} IN (SELECT {right} FROM {other.source})"]
        tests.append(f"a.{left} >= (SELECT min({right}) FROM {other.source})")
        rest = f"FROM {below.source} a WHERE {self.random.choice(tests)}"
        return self.select(self.kept(below, "a."), rest, below.factors)

    def union(self, below, depth):
        other, left, right = self.partner(below, depth)
        if not other:
            return self.project(below, depth)
        operators = ["UNION ALL"] * 3 + ["UNION"] + ([] if self.streaming else ["INTERSECT", "EXCEPT"])
        name = self.name("c")
        sql = (
            f"SELECT {left} AS {name} FROM {below.source} {self.where(below)} "
            f"{self.random.choice(operators)} SELECT {right} FROM {other.source}"
        )
        return self.wrap(sql, {name: below.columns[left]}, max(below.factors, other.factors))

    def limit(self, below, depth):
        names = self.some(below.exact, 1, 3)
        if not names or self.random.random() < 0.6:
            return self.project(below, depth)
        rest = f"FROM {below.source} ORDER BY {', '.join(names)} LIMIT 4"
        return self.select([(name, below.columns[name]) for name in names], rest, 1)
