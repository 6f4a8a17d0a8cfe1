"""The process definition: everything that a process file says."""

from typing import Annotated, Literal, Self, get_args
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    model_validator,
)

from stream_app.process.calendar import check_holidays, parse_days, parse_hours
from stream_app.process.limits import MAX_ATTRIBUTES, MAX_HORIZON
from stream_app.process.times import DAY, HOUR, SECOND, format_duration, parse_duration

PROCESS_FORMAT = 1

Abstraction = Literal["sequence", "multiset", "set"]
TopicRole = Literal["events", "predictions", "alerts", "dead-letters"]
AttributeKind = Literal["text", "number", "time"]


def _at_least_a_second(millis: int) -> int:
    if millis < SECOND:
        raise ValueError("expected at least 1s")
    return millis


def _known_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError('expected a time zone such as "Europe/Rome"') from None
    return name


def _horizon(value: object) -> object:
    if value != "all" and not (type(value) is int and 1 <= value <= MAX_HORIZON):
        raise ValueError(f'expected a whole number from 1 to {MAX_HORIZON}, or "all"')
    return value


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


Duration = Annotated[int, BeforeValidator(parse_duration), PlainSerializer(format_duration)]
Period = Annotated[Duration, AfterValidator(_at_least_a_second)]
Names = Annotated[tuple[str, ...], BeforeValidator(_listed)]
Horizon = Annotated[int | Literal["all"], BeforeValidator(_horizon)]
TopicName = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]{0,199}$")]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)


class CaseTable(Section):
    path: str
    case: str


class LogSection(Section):
    case: str
    activity: Annotated[Names, Field(min_length=1)]
    timestamp: str
    start: str | None = None
    lifecycle: str | None = None
    time_format: str | None = None
    encoding: str | None = None
    decimal: Literal[".", ","] | None = None
    sheet: str | None = None
    missing: Names = ()
    order: str | None = None
    case_table: CaseTable | None = None


class AttributesSection(Section):
    categorical: Names = ()
    numeric: Names = ()
    known_at_the_time: Names = ()
    """Listed columns that look as if they gave the future away, and which the user says do not."""

    @model_validator(mode="after")
    def _distinct_and_few(self) -> Self:
        names = self.categorical + self.numeric
        if len(names) > MAX_ATTRIBUTES:
            raise ValueError(f"expected at most {MAX_ATTRIBUTES} attributes, found {len(names)}")
        if repeated := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"expected each attribute once, found {repeated[0]!r} twice")
        return self


class CasesSection(Section):
    end_activities: Names = ()
    settle: Duration = HOUR
    keep_closed: Duration = 30 * DAY
    abandon_after: Period | None = None
    rescore_after: Period | None = None
    off_path: Names = ()


class StatesSection(Section):
    """Training chooses an abstraction and a horizon that are left out."""

    abstraction: Abstraction | None = None
    horizon: Horizon | None = None
    ignore: Names = ()
    file: str | None = None


class OutcomeSection(Section):
    activities: dict[str, Names] = {}
    attribute: str | None = None
    otherwise: str = "other"
    alert_on: Names = ()

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if bool(self.activities) == bool(self.attribute):
            raise ValueError("expected either `activities` or `attribute`")
        classes = [*self.activities, self.otherwise]
        if self.activities and (unknown := [name for name in self.alert_on if name not in classes]):
            raise ValueError(f"expected `alert_on` to name one of {classes}, found {unknown[0]!r}")
        deciding = [activity for names in self.activities.values() for activity in set(names)]
        if repeated := [activity for activity in deciding if deciding.count(activity) > 1]:
            raise ValueError(f"expected each activity to decide one outcome, found {repeated[0]!r} in two")
        return self


class CalendarSection(Section):
    days: str = "mon-fri"
    hours: str = "00:00-24:00"
    holidays: Names = ()
    """Countries ("IT"), regions ("DE-BY") and single dates ("2024-12-24")."""

    @model_validator(mode="after")
    def _readable(self) -> Self:
        parse_days(self.days)
        parse_hours(self.hours)
        check_holidays(self.holidays)
        return self


class SlaSection(Section):
    within: Period | None = None
    start_attribute: str | None = None
    stop_at: Names = ()
    by: str | None = None
    targets: dict[str, Period] = {}
    deadline_attribute: str | None = None
    pause_during: Names = ()
    calendar: CalendarSection | None = None
    min_precision: Annotated[float, Field(gt=0, le=1)] | None = None

    @model_validator(mode="after")
    def _sets_a_deadline(self) -> Self:
        if bool(self.by) != bool(self.targets):
            raise ValueError("expected `by` and `targets` together")
        if not (self.within or self.targets or self.deadline_attribute):
            raise ValueError("expected `within`, `targets` or `deadline_attribute`")
        return self


class TopicsSection(Section):
    events: TopicName | None = None
    predictions: TopicName | None = None
    alerts: TopicName | None = None
    dead_letters: TopicName | None = None


class Process(Section):
    format: Literal[1] = 1
    name: TopicName
    timezone: Annotated[str, AfterValidator(_known_zone)] = "UTC"
    log: LogSection
    attributes: AttributesSection = AttributesSection()
    cases: CasesSection = CasesSection()
    states: StatesSection = StatesSection()
    outcome: OutcomeSection | None = None
    sla: SlaSection | None = None
    topics: TopicsSection = TopicsSection()

    @model_validator(mode="after")
    def _each_attribute_has_one_role(self) -> Self:
        learned = self.attributes.categorical + self.attributes.numeric
        if self.outcome and self.outcome.attribute in learned:
            raise ValueError(f"{self.outcome.attribute!r} is the outcome, so it cannot be in [attributes]")
        if self.sla and self.sla.by in self.attributes.numeric:
            raise ValueError(f"{self.sla.by!r} chooses the SLA target: list it as categorical, not numeric")
        if times := [name for name in learned if self.carried[name] == "time"]:
            raise ValueError(f"{times[0]!r} is a time of the SLA, so it cannot be in [attributes]")
        return self

    @model_validator(mode="after")
    def _topics_differ(self) -> Self:
        if len({self.topic(role) for role in get_args(TopicRole)}) < len(get_args(TopicRole)):
            raise ValueError("topics: expected each of the four to have a topic of its own")
        return self

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @property
    def carried(self) -> dict[str, AttributeKind]:
        """Every attribute that events bring to a case: those learned from, and the SLA's and outcome's."""
        kinds: dict[str | None, AttributeKind] = dict.fromkeys(self.attributes.categorical, "text")
        kinds |= dict.fromkeys(self.attributes.numeric, "number")
        if self.outcome:
            kinds[self.outcome.attribute] = "text"
        if self.sla:
            kinds[self.sla.by] = "text"
            kinds[self.sla.start_attribute] = kinds[self.sla.deadline_attribute] = "time"
        return {name: kind for name, kind in kinds.items() if name is not None}

    def topic(self, role: TopicRole) -> str:
        return getattr(self.topics, role.replace("-", "_")) or f"{self.name}.{role}"
