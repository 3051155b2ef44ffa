"""The properties, over every operator: layout, dtype, gradient, memory, agreement and mode. See docs/sweeps.md.

    pytest cases/properties --env torch-latest --budget 60 --op conv2d

Each check is judged beside the framework, in a batch, and a failure is shrunk there and then. So a Hypothesis test
here only hands its checks over: one bug does not end a round, nor hide the next.
"""

from hypothesis import HealthCheck, Phase, Verbosity, given, seed, settings

from tensorcase.search.strategies import checks

ONE_ROUND = settings(
    phases=[Phase.generate],
    database=None,
    deadline=None,
    derandomize=False,
    suppress_health_check=list(HealthCheck),
    verbosity=Verbosity.quiet,
)


def draw_round(run, operator, count, round_seed):
    @seed(round_seed)
    @settings(ONE_ROUND, max_examples=count)
    @given(checks(operator))
    def properties_hold(check):
        run.submit(check)

    properties_hold()


def test_properties_hold(sweep):
    run = sweep.start()
    for operator, count, round_seed in run.rounds():
        draw_round(run, operator, count, round_seed)
    assert not run.news, "\n".join(run.news)
