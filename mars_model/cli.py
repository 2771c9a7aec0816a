import click

from mars_corpus.support.commandline import Commands
from mars_corpus.version import __version__
from mars_model.commands.export import export
from mars_model.commands.llm import llm
from mars_model.commands.predict import predict
from mars_model.commands.report import report
from mars_model.commands.reproduce import reproduce
from mars_model.commands.scores import baseline, evaluate, score
from mars_model.commands.serve import serve
from mars_model.commands.threads import threads
from mars_model.commands.threads_model import score_threads, train_threads
from mars_model.commands.train import train
from mars_model.commands.translate import translate

THREADS = [threads, serve, train_threads, score_threads]
BENCHMARK = [baseline, llm, score, report, export]
MODELS = [train, evaluate, predict, reproduce, translate]


@click.group(cls=Commands, commands=[*THREADS, *BENCHMARK, *MODELS])
@click.version_option(__version__)
def main() -> None:
    """Sort chat into threads, and score, train and use models for addressee and response selection."""
