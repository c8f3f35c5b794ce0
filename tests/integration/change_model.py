"""What a change flow must make of a set of events, worked out one event at a time."""

from dataclasses import dataclass
from itertools import groupby

UPSERT, DELETE, TRUNCATE = "U", "D", "T"
VALUES = ("plan", "note", "place")
SOURCE_SCHEMA = (
    "id INT, region STRING, seq INT, op STRING, plan STRING, note INT, "
    "place STRUCT<city: STRING, zip: INT>, changed ARRAY<STRING>"
)


def rank(value):
    if isinstance(value, dict):
        return (1, [rank(field) for field in value.values()])
    return (0, 0) if value is None else (1, value)


def overlay(old, new):
    if isinstance(new, dict):
        return {name: overlay((old or {}).get(name), field) for name, field in new.items()}
    return old if new is None else new


@dataclass(frozen=True)
class Rules:
    scd: int = 1
    ignore_nulls: tuple[str, ...] = ()
    tracked: tuple[str, ...] = VALUES
    lists_columns: bool = False
    truncates: bool = False

    def clauses(self) -> str:
        untracked = [name for name in VALUES if name not in self.tracked]
        clauses = {
            "KEYS (id, region)": True,
            "IGNORE NULL UPDATES": self.ignore_nulls,
            f"ON ({', '.join(self.ignore_nulls)})": self.ignore_nulls and self.ignore_nulls != VALUES,
            "APPLY AS DELETE WHEN op = 'D'": True,
            "APPLY AS TRUNCATE WHEN op = 'T'": self.truncates,
            f"SEQUENCE BY seq COLUMNS * EXCEPT (op, seq, changed) STORED AS SCD TYPE {self.scd}": True,
            f"TRACK HISTORY ON * EXCEPT ({', '.join(untracked)})": untracked,
            "COLUMNS TO UPDATE changed": self.lists_columns,
        }
        return " ".join(clause for clause, is_used in clauses.items() if is_used)

    def after(self, state, event):
        if event["op"] == DELETE:
            return None
        state = dict(state or dict.fromkeys(VALUES))
        for name in VALUES:
            if not self.lists_columns or event["changed"] is None or name in event["changed"]:
                state[name] = overlay(state[name], event[name]) if name in self.ignore_nulls else event[name]
        return state

    def versions(self, events):
        def order(event):
            listed = "" if event["changed"] is None else "\n" + "\n".join(event["changed"]) + "\n"
            return (event["seq"], event["op"] == DELETE, [rank(event[name]) for name in VALUES], listed)

        versions, state = [], None
        for seq, tied in groupby(sorted(events, key=order), lambda event: event["seq"]):
            before = state
            for event in tied:
                state = self.after(state, event)
            if before and state and all(before[name] == state[name] for name in self.tracked):
                versions[-1].update(state)
                continue
            if before:
                versions[-1]["__END_AT"] = seq
            if state:
                versions.append({**state, "__START_AT": seq, "__END_AT": None})
        return versions

    def table(self, events):
        if self.truncates:
            limit = max((event["seq"] for event in events if event["op"] == TRUNCATE), default=-1)
            events = [event for event in events if event["seq"] > limit]
        rows = []
        for key in {(event["id"], event["region"]) for event in events}:
            for version in self.versions(
                [event for event in events if (event["id"], event["region"]) == key]
            ):
                if self.scd == 2:
                    rows.append({"id": key[0], "region": key[1], **version})
                elif version["__END_AT"] is None:
                    rows.append({"id": key[0], "region": key[1], **{name: version[name] for name in VALUES}})
        return rows
