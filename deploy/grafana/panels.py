"""The few kinds of panel that the dashboards use, and the frame around them."""

from collections.abc import Mapping, Sequence
from string import ascii_uppercase

from grafana_foundation_sdk.builders import bargauge, common, dashboard, prometheus, stat, timeseries
from grafana_foundation_sdk.models import common as styles
from grafana_foundation_sdk.models import dashboard as models

from stream_app.streaming.metric_names import MODEL

Panel = stat.Panel | timeseries.Panel | bargauge.Panel
Queries = Mapping[str, str]
"""From legend to PromQL."""

TRAINING = "In training"
_SOURCE = styles.DataSourceRef(type_val="prometheus", uid="${source}")
_GRID_WIDTH = 24
_COLORS = {
    "On track": "green",
    "At risk": "orange",
    "Breached": "red",
    "Happened": "red",
    "Resolved": "green",
    "In time": "green",
    "Late, warned": "orange",
    "Late, not warned": "red",
    "Live": "blue",
    TRAINING: "text",
}


def number(
    title: str,
    description: str,
    queries: Queries | str,
    unit: str = "locale",
    color: str = "blue",
    alarm_from: float | None = None,
    decimals: int = 0,
) -> stat.Panel:
    """The present value. From `alarm_from` on it turns red."""
    steps = [models.Threshold(color=color)]
    if alarm_from is not None:
        steps.append(models.Threshold(alarm_from, "red"))
    named = {title: queries} if isinstance(queries, str) else queries
    return (
        _filled(stat.Panel(), title, description, named, unit, instant=True)
        .height(4)
        .decimals(decimals)
        .graph_mode(styles.BigValueGraphMode.NONE)
        .reduce_options(_latest())
        .thresholds(dashboard.ThresholdsConfig().mode(models.ThresholdsMode.ABSOLUTE).steps(steps))
    )


def names(title: str, description: str, label: str, query: str) -> stat.Panel:
    """The values that a label has."""
    return number(title, description, _named_by(label, query)).text_mode(styles.BigValueTextMode.NAME)


def chart(
    title: str, description: str, queries: Queries, unit: str = "short", stacked: bool = False
) -> timeseries.Panel:
    stacking = styles.StackingMode.NORMAL if stacked else styles.StackingMode.NONE
    legend = (
        common.VizLegendOptions()
        .show_legend(True)
        .display_mode(styles.LegendDisplayMode.LIST)
        .placement(styles.LegendPlacement.BOTTOM)
    )
    return (
        _filled(timeseries.Panel(), title, description, queries, unit, instant=False)
        .height(8)
        .min(0)
        .line_width(2)
        .fill_opacity(35 if stacked else 0)
        .stacking(common.StackingConfig().mode(stacking).group("A"))
        .legend(legend)
        .tooltip(common.VizTooltipOptions().mode(styles.TooltipDisplayMode.MULTI).sort(styles.SortOrder.NONE))
    )


def bars(title: str, description: str, label: str, query: str, color: str) -> bargauge.Panel:
    """One for each value of a label."""
    return (
        _filled(bargauge.Panel(), title, description, _named_by(label, query), "locale", instant=True)
        .height(11)
        .min(0)
        .decimals(0)
        .display_name(f"${{__field.labels.{label}}}")  # Grafana would hide the name of a lone bar
        .display_mode(styles.BarGaugeDisplayMode.BASIC)
        .orientation(styles.VizOrientation.HORIZONTAL)
        .reduce_options(_latest())
        .color_scheme(dashboard.FieldColor().mode(models.FieldColorModeId.FIXED).fixed_color(color))
    )


def choice(name: str, label: str, values: Sequence[str]) -> dashboard.CustomVariable:
    """A menu at the top, set to the first value."""
    options = [models.VariableOption(value == values[0], value, value) for value in values]
    menu = dashboard.CustomVariable(name).label(label).values(",".join(values))
    return menu.options(options).current(options[0])


def laid_out(
    uid: str, title: str, *rows: Sequence[Panel], menus: Sequence[dashboard.CustomVariable] = ()
) -> models.Dashboard:
    """The panels of a row share its width."""
    processes = (
        dashboard.QueryVariable("process")
        .label("Process")
        .datasource(_SOURCE)
        .query(f"label_values({MODEL.name}, process)")
        .refresh(models.VariableRefresh.ON_TIME_RANGE_CHANGED)
        .sort(models.VariableSort.ALPHABETICAL_ASC)
    )
    siblings = (
        dashboard.DashboardLink("Casecast").type(models.DashboardLinkType.DASHBOARDS).tags(["casecast"])
    )
    siblings.build().placement = None  # in plain sight: the SDK would tuck the links into a menu
    board = (
        dashboard.Dashboard(title)
        .uid(f"casecast-{uid}")
        .tags(["casecast"])
        .time("now-15m", "now")
        .refresh("10s")
        .tooltip(models.DashboardCursorSync.CROSSHAIR)
        .link(siblings.include_vars(True).keep_time(True))
        .variables(
            [dashboard.DatasourceVariable("source").label("Source").type("prometheus"), processes, *menus]
        )
    )
    sized = [panel.span(_GRID_WIDTH // len(row)) for row in rows for panel in row]
    for place, panel in enumerate(sized, 1):
        board.with_panel(panel.id(place))
    return board.build()


def _filled(panel: Panel, title: str, description: str, queries: Queries, unit: str, instant: bool) -> Panel:
    panel.title(title).description(description).datasource(_SOURCE).unit(unit)
    for letter, (legend, expression) in zip(ascii_uppercase, queries.items(), strict=False):
        query = prometheus.Dataquery().ref_id(letter).expr(expression).legend_format(legend)
        panel.with_target(query.instant() if instant else query.range())
        if color := _COLORS.get(legend):
            fixed = models.DynamicConfigValue("color", {"mode": "fixed", "fixedColor": color})
            panel.override_by_name(legend, [fixed])
    return panel


def _named_by(label: str, query: str) -> Queries:
    return {"{{" + label + "}}": query}


def _latest() -> common.ReduceDataOptions:
    return common.ReduceDataOptions().calcs(["lastNotNull"])
