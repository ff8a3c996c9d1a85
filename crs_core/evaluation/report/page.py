"""Findings become the page."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from crs_core.evaluation import summary
from crs_core.evaluation.recall import CUTOFFS, TOP
from crs_core.evaluation.report import examples
from crs_core.evaluation.report.plots import ranking_plots, selection_plot
from crs_core.evaluation.scores import Findings

_TEMPLATES = Environment(
    loader=PackageLoader("crs_core.evaluation.report", "."),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def report_page(findings: Findings, bundle: str, data: str) -> str:
    """`bundle` and `data` are their names, as the reader knows them."""
    scores, ranked = findings.scores, findings.ranked
    cases = ranked.own if ranked else ()
    return _TEMPLATES.get_template("page.html").render(
        bundle=bundle,
        data=data,
        scores=scores,
        ranked=ranked,
        top=TOP,
        longest=max(CUTOFFS),
        caveats=list(summary.caveats(scores)),
        verdict=summary.verdict(scores),
        recall_tables={table.name: table for table in summary.recall_tables(scores)},
        turn_type=summary.turn_type_sentence(scores) if ranked else "",
        reply_tables=list(summary.reply_tables(scores)),
        plots=ranking_plots(ranked, summary.rival(scores["leads"])) if ranked and cases else [],
        selection_plot=selection_plot(scores["selection"]) if scores["selection"] else None,
        favourites=examples.favourites(cases),
        good=examples.good_cases(cases),
        bad=examples.bad_cases(cases),
        replies=examples.some_replies(findings.replied),
    )
