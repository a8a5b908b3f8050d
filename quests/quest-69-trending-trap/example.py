"""Your three answers for the generated table of 40,949 rows."""

from problem import top_category

from dojo.grader.standins import Recorder


def main(client, model):
    ask = Recorder(top_category, name="top_category")
    measures = ("videos", "total_views", "median_views")
    return {measure: ask("generated-trending.db", measure) for measure in measures}
