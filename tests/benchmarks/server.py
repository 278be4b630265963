"""Measures `heddle serve`: many clients against a file, one against the C call, and its memory.

The clients run on the same machine, and so take their share of its cores. Flags that are not
listed here go to the server.
"""

import asyncio
import contextlib
import ctypes as c
import json
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from measure import MODEL, argument_parser, cpu_name, execute, read_newstest, split_lines

CLIENTS = 64
# The places of these functions in heddle_api, which begins with its version.
OPEN_SESSION, TRANSLATE, RESULT_FREE = 2, 6, 16


class Text(c.Structure):
    _fields_ = (("data", c.c_char_p), ("size", c.c_size_t))


class Session:
    """The C call, with nothing around it."""

    def __init__(self, library: Path) -> None:
        entry = c.CDLL(str(library)).ende_model
        entry.restype = c.POINTER(c.POINTER(c.c_void_p))
        model = entry()
        self.table, self.handle = model[0], c.c_void_p()
        self.call(OPEN_SESSION, model, None, c.byref(self.handle))

    def call(self, place: int, *arguments: object) -> None:
        if c.CFUNCTYPE(c.c_int32)(self.table[place])(*arguments):
            raise RuntimeError(f"function {place} of the C API failed")

    def translate(self, line: str) -> None:
        data, result = line.encode(), c.c_void_p()
        text = c.byref(Text(data, len(data)))
        self.call(TRANSLATE, self.handle, text, c.c_size_t(1), None, c.byref(result))
        c.CFUNCTYPE(None, c.c_void_p)(self.table[RESULT_FREE])(result)


class Client:
    """As little HTTP as will do, to leave the cores to the server."""

    def __init__(self, streams: tuple[asyncio.StreamReader, asyncio.StreamWriter]) -> None:
        self.reader, self.writer = streams

    @staticmethod
    async def connect(port: int) -> "Client":
        return Client(await asyncio.open_connection("127.0.0.1", port))

    async def translate(self, line: str, source: str = "en") -> str:
        body = json.dumps({"q": line, "source": source, "target": "de"})
        self.writer.write(
            f"POST /translate HTTP/1.1\r\nHost: localhost\r\n"
            f"Content-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        head = await self.reader.readuntil(b"\r\n\r\n")
        size = int(head.split(b"Content-Length: ")[1].split()[0])
        return str(json.loads(await self.reader.readexactly(size))["translatedText"])


@contextlib.contextmanager
def serve(heddle: Path, library: Path, flags: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Gives the server's port and process id."""
    with tempfile.NamedTemporaryFile() as log:
        server = subprocess.Popen([heddle, "serve", library, "--listen", "0", *flags], stderr=log)
        try:
            while not (found := re.search(r":(\d+)\n", said := Path(log.name).read_text())):
                if server.poll() is not None:
                    raise RuntimeError(said)
                time.sleep(0.01)
            yield int(found[1]), server.pid
        finally:
            server.terminate()
            server.wait()


def spread(seconds: Sequence[float]) -> str:
    cuts = statistics.quantiles(seconds, n=100, method="inclusive")
    return f"median {1000 * cuts[49]:.2f} ms, 99th percentile {1000 * cuts[98]:.2f} ms"


async def crowd(port: int, lines: Sequence[str], source: str) -> tuple[list[str], list[float]]:
    """Each client sends a line when it has the answer to its last, and reconnects now and then."""
    translations, waits, work = [""] * len(lines), [], enumerate(lines)

    async def run() -> None:
        client = await Client.connect(port)
        for index, line in work:
            start = time.perf_counter()
            if index % 10 == 0:
                client.writer.close()
                client = await Client.connect(port)
            translations[index] = await client.translate(line, source)
            waits.append(time.perf_counter() - start)
        client.writer.close()

    await asyncio.gather(*(run() for _ in range(CLIENTS)))
    return translations, waits


async def measure_speed(port: int, translator: Path, lines: Sequence[str]) -> None:
    file = execute([translator], lines)
    start = time.perf_counter()
    translations, waits = await crowd(port, lines, "en")
    seconds = time.perf_counter() - start
    same = sum(map(str.__eq__, translations, split_lines(file.stdout)))
    print(f"file: {len(lines) / file.seconds:.1f} lines/s")
    print(
        f"{CLIENTS} clients: {len(lines) / seconds:.1f} lines/s, {file.seconds / seconds:.0%} of "
        f"that; {same} of {len(lines)} lines are the same; {spread(waits)}"
    )


async def measure_latency(port: int, library: Path, lines: Sequence[str]) -> None:
    session, client = Session(library), await Client.connect(port)

    async def call(line: str) -> None:
        session.translate(line)

    direct: list[float] = []
    served: list[float] = []
    repeated: list[float] = []
    await call(lines[0])
    await client.translate(lines[0])
    for line in lines:
        for times, translate in ((direct, call), (served, client.translate), (repeated, call)):
            # The pause lets the other side's threads go to sleep.
            await asyncio.sleep(0.005)
            start = time.perf_counter()
            await translate(line)
            times.append(time.perf_counter() - start)
    print(f"the C call: {spread(direct)}\none client: {spread(served)}")
    for name, times in (("the client", served), ("the same call again", repeated)):
        added = [later - first for later, first in zip(times, direct, strict=True)]
        print(f"{name}, less the call: {spread(added)}")

    # A number needs no model, so this is the server's own time, without the model's variation.
    overheads = []
    for number in range(2000):
        start = time.perf_counter()
        await client.translate(str(number))
        overheads.append(time.perf_counter() - start)
    print(f"a whole request that needs no model: {spread(overheads)}")


async def measure_fairness(port: int, lines: Sequence[str]) -> None:
    """The long text is never finished, as its client hangs up."""
    long_client, client = await Client.connect(port), await Client.connect(port)
    long_request = asyncio.create_task(long_client.translate("\n".join(lines)))
    await asyncio.sleep(1)
    waits = []
    for line in lines[:8]:
        start = time.perf_counter()
        await client.translate(line)
        waits.append(time.perf_counter() - start)
    if not long_request.cancel():
        raise RuntimeError("the long text ended before the short ones")
    long_client.writer.close()
    await long_client.writer.wait_closed()
    print(f"a line beside a long text: median {statistics.median(waits):.2f} s")


async def measure_crowding(port: int, lines: Sequence[str]) -> None:
    """What a client that never pauses costs a long text."""
    for beside in ([], lines):
        long_client, client = await Client.connect(port), await Client.connect(port)
        start, answered = time.perf_counter(), 0
        long_request = asyncio.create_task(long_client.translate("\n".join(lines)))
        while answered < len(beside) and not long_request.done():
            await client.translate(beside[answered])
            answered += 1
        await long_request
        seconds = time.perf_counter() - start
        print(f"{len(lines)} lines, and {answered} beside them one by one: {seconds:.1f} s")


async def measure_memory(port: int, process: int, requests: int) -> None:
    """One request in ten needs the model. All go through detection and the session."""
    step, sizes = requests // 10, []
    for first in range(0, requests, step):
        numbers = range(first, first + step)
        await crowd(port, [str(n) if n % 10 else f"Room {n % 997}" for n in numbers], "auto")
        status = Path(f"/proc/{process}/status").read_text()
        sizes.append(f"{int(status.split('VmRSS:')[1].split()[0]) * 1024 / 1e6:.1f}")
    print(f"resident MB after each {step} requests: {', '.join(sizes)}")


def main() -> None:
    parts = ["speed", "latency", "fairness", "memory"]
    parser = argument_parser(__doc__)
    parser.add_argument("--only", choices=parts, action="append")
    parser.add_argument("--lines", type=int, default=1500, help="for the speed and the fairness")
    parser.add_argument("--latency-lines", type=int, default=200)
    parser.add_argument("--requests", type=int, default=100_000, help="for the memory")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keeps and reuses what is built")
    options, server_flags = parser.parse_known_args()
    lines, chosen = read_newstest(options.data, "en"), options.only or parts

    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        translator, library = folder / "ende", folder / "libende.so"
        for output, kind in ((translator, "translator"), (library, "library")):
            if not output.exists():
                flags = ["--pair", "en-de", "--target", "native", "--emit", kind]
                execute([options.heddle, "build", MODEL, *flags, "-o", output])
        print(cpu_name())
        with serve(options.heddle, library, server_flags) as (port, process):
            if "memory" in chosen:
                asyncio.run(measure_memory(port, process, options.requests))
            if "latency" in chosen:
                asyncio.run(measure_latency(port, library, lines[: options.latency_lines]))
            if "fairness" in chosen:
                asyncio.run(measure_fairness(port, lines))
                asyncio.run(measure_crowding(port, lines[: options.lines]))
            if "speed" in chosen:
                asyncio.run(measure_speed(port, translator, lines[: options.lines]))


if __name__ == "__main__":
    main()
