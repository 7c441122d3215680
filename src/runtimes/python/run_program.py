"""Runs a program on Pulumi's Python SDK. The argument is the exit code for a missing SDK. Plinth writes the settings, as
JSON, to file descriptor 3."""

import asyncio
import gc
import inspect
import json
import logging
import os
import runpy
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Dict

# This file's own folder is of no use to the program.
if sys.path[0] == os.path.dirname(os.path.realpath(__file__)):
    del sys.path[0]

# The SDK makes hundreds of lasting objects for each resource. By default, going over them takes a fifth of the run.
gc.set_threshold(50_000)

try:
    import pulumi
    import pulumi.runtime
    import pulumi.runtime.stack
except ModuleNotFoundError as missing:
    if missing.name not in ("pulumi", "pulumi.runtime"):
        raise
    sys.exit(int(sys.argv[1]))

gc.freeze()

# The process may have been started ahead of its run, and waits here.
with open(3, encoding="utf-8") as pipe:
    HANDOVER: Dict[str, Any] = json.load(pipe)


def configure_sdk() -> None:
    # Older SDKs have fewer settings.
    accepted = inspect.signature(pulumi.runtime.Settings.__init__).parameters
    settings = {name: value for name, value in HANDOVER["settings"].items() if name in accepted}
    pulumi.runtime.configure(pulumi.runtime.Settings(**settings))
    pulumi.runtime.set_all_config(HANDOVER["config"], HANDOVER["secretKeys"])
    # In the program's own threads the SDK falls back on the environment, where secrets are not to be put.
    pulumi.runtime.config.get_config_env = lambda: HANDOVER["config"]


def keep_missing_outputs_unknown() -> None:
    """The SDK gives a failed or skipped resource's outputs as None. A resource that takes one would then lose both that
    input and its dependency, and be deployed without them."""
    resolve_outputs = pulumi.runtime.rpc.resolve_outputs

    def resolve(resource: Any, inputs: Any, outputs: Any, dependencies: Any, resolvers: Any, *more: Any, **named: Any) -> None:
        if "__incomplete" not in outputs:
            return resolve_outputs(resource, inputs, outputs, dependencies, resolvers, *more, **named)
        for resolver in resolvers.values():
            is_known = is_secret = False
            resolver(None, is_known, is_secret, None, None)

    pulumi.runtime.rpc.resolve_outputs = resolve


def silence_sdk_tracing() -> None:
    """The SDK logs its own progress several times for each resource, and the program is blocked until each line is
    answered. The program's own debug messages still go through."""
    debug = pulumi.log.debug
    sdk_folder = os.path.join(pulumi.runtime.__path__[0], "")

    def debug_unless_from_sdk(*arguments: Any, **named: Any) -> None:
        if not sys._getframe(1).f_code.co_filename.startswith(sdk_folder):
            debug(*arguments, **named)

    pulumi.log.debug = debug_unless_from_sdk


def await_outputs_in_batches() -> None:
    """At its end the SDK goes over all pending outputs each time that one resolves, which is quadratic. Here it does so
    when one fails, when all have resolved, and a few times a second."""

    class Batching:
        def __getattr__(self, name: str) -> Any:
            return getattr(asyncio, name)

        def wait(self, tasks: Any, **named: Any) -> Any:
            if named == {"return_when": asyncio.FIRST_COMPLETED} and len(tasks) > 100:
                named = {"return_when": asyncio.FIRST_EXCEPTION, "timeout": 0.25}
            return asyncio.wait(tasks, **named)

    pulumi.runtime.stack.asyncio = Batching()


def format_failure(error: BaseException) -> str:
    """The traceback without the frames that are not the program's concern."""
    internal = (__file__, "<frozen ", runpy.__file__, *asyncio.__path__, *pulumi.__path__)
    report = traceback.TracebackException.from_exception(error)
    link = report
    while link is not None:
        link.stack[:] = [frame for frame in link.stack if not frame.filename.startswith(internal)]
        link = link.__cause__ or link.__context__
    return "".join(report.format())


def main() -> int:
    program: str = HANDOVER["program"]
    sys.argv = [program]
    sys.path.insert(0, os.getcwd())
    # asyncio would print each failed output once more, as never having been retrieved.
    logging.getLogger("asyncio").setLevel(logging.CRITICAL)
    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    # Each call to the engine holds a thread until it is answered.
    loop.set_default_executor(ThreadPoolExecutor(max_workers=4 * HANDOVER["settings"]["parallel"]))
    configure_sdk()
    keep_missing_outputs_unknown()
    silence_sdk_tracing()
    await_outputs_in_batches()

    def run_program() -> None:
        runpy.run_path(program, run_name="__main__")

    try:
        loop.run_until_complete(pulumi.runtime.run_in_stack(run_program))
        return 0
    except pulumi.RunError as error:
        pulumi.log.error(str(error))
    except Exception as error:
        pulumi.log.error(f"Program failed with an unhandled exception:\n{format_failure(error)}")
    return 1


sys.exit(main())
