"""`system1 eval planner` on the tiny models that the sandbox's own Ollama can run."""

import argparse
import sys

from system1_agent.cli.main import main as system1
from tools.ollama_models import REPOSITORIES, SMALL_MODEL
from tools.ollama_server import own_ollama

# Long, so that the score is the model's and not the machine's.
DEADLINE = "120"


def main() -> int:
    parser = argparse.ArgumentParser(prog="./run bench planner", description=__doc__)
    parser.add_argument("--model", choices=list(REPOSITORIES), default=SMALL_MODEL)
    model = parser.parse_args().model
    with own_ollama(model) as settings:
        url = str(settings["planner.url"])
        return system1(["eval", "planner", "--url", url, "--model", model, "--deadline", DEADLINE])


if __name__ == "__main__":
    sys.exit(main())
