"""A running `crs serve` at twice the load that it can sustain, and afterwards.

    python benchmarks/overload.py --url http://127.0.0.1:8000

Requests arrive at random times, whether or not earlier ones have been answered, and no two share a
message. The sustainable rate is the highest at which 99% get a 200, and within 2 seconds if it is a
recommendation. The server has recovered once, at half that rate, every request gets a 200 and is no
slower than the slowest of its kind was at the sustainable rate. Memory is shown for a server on
this machine. CRS_API_KEY is sent if set.
"""

import argparse
import asyncio
import os
import random
import time
import uuid
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

import aiohttp  # Ray Serve needs it too. httpx would take several times the CPU.
import psutil

KINDS = ("recommend", "chat", "stream")
ROLES = ("Proxy", "Ingress", "Recommender", "Generator")
BISECTIONS = 3
BACKLOG_SECONDS = 2
MEMORY_SAMPLES = 10


@dataclass(frozen=True)
class Outcome:
    kind: str
    sent: float
    seconds: float
    status: str


@dataclass
class Client:
    session: aiohttp.ClientSession
    url: str
    mix: list[float]
    titles: list[str]

    def body(self, kind: str) -> dict[str, object]:
        first, second = random.choices(self.titles, k=2)
        turns = [
            ("user", f"Hello, I loved {first}."),
            ("assistant", f"Have you tried {second}?"),
            ("user", "Not for me. What else would you recommend?"),
        ][: random.choice((1, 3))]
        messages = [{"role": r, "content": f"{text} #{uuid.uuid4().hex[:6]}"} for r, text in turns]
        return {"messages": messages} | ({"stream": True} if kind == "stream" else {})

    async def ask(self, kind: str) -> Outcome:
        sent = time.monotonic()
        if kind == "healthz":
            call = self.session.get(f"{self.url}/healthz")
        else:
            route = "recommend" if kind == "recommend" else "chat"
            call = self.session.post(f"{self.url}/v1/{route}", json=self.body(kind))
        try:
            async with call as response:
                content, status = await response.read(), str(response.status)
            if status == "200" and kind == "stream" and b"event: done" not in content:
                status = "200, broken off"
            if status == "503" and "Retry-After" not in response.headers:
                status = "503 without Retry-After"
        except (aiohttp.ClientError, TimeoutError) as error:
            status = type(error).__name__
        return Outcome(kind, sent, time.monotonic() - sent, status)

    async def offer(self, rate: float, seconds: float) -> list[asyncio.Task[Outcome]]:
        """Returns when the time is up, without waiting for the answers."""
        due, tasks = time.monotonic(), []
        end = due + seconds
        while (due := due + random.expovariate(rate)) < end:
            await asyncio.sleep(due - time.monotonic())
            tasks.append(asyncio.create_task(self.ask(random.choices(KINDS, self.mix)[0])))
        await asyncio.sleep(end - time.monotonic())
        return tasks

    async def trial(self, rate: float, seconds: float) -> list[Outcome] | None:
        """None if the server refuses requests, or falls behind ahead of the models' queues."""
        outcomes = await asyncio.gather(*await self.offer(rate, seconds))
        good = sum(outcome.status == "200" for outcome in outcomes)
        slow = sum(o.kind == "recommend" and o.seconds > BACKLOG_SECONDS for o in outcomes)
        print(f"  {rate:6.1f} a second: {good} of {len(outcomes)} got 200, and {slow} were slow")
        return outcomes if good - slow >= 0.99 * len(outcomes) else None

    async def health(self, seconds: float) -> list[Outcome]:
        tasks = []
        for _ in range(int(seconds)):
            tasks.append(asyncio.create_task(self.ask("healthz")))
            await asyncio.sleep(1)
        return await asyncio.gather(*tasks)


async def sustainable(client: Client, seconds: float) -> tuple[float, list[Outcome]]:
    low, high, best = 0.0, 4.0, []
    while (outcomes := await client.trial(high, seconds)) is not None:
        low, high, best = high, 2 * high, outcomes
    for _ in range(BISECTIONS):
        if (outcomes := await client.trial(middle := (low + high) / 2, seconds)) is None:
            high = middle
        else:
            low, best = middle, outcomes
    return low, best


def server_processes(url: str) -> list[psutil.Process]:
    """Ray's processes share the POSIX session of the proxy, which listens on the port."""
    port, found = urlsplit(url).port, []
    listening = (c for c in psutil.net_connections() if c.status == "LISTEN" and c.pid)
    sessions = {os.getsid(c.pid) for c in listening if c.laddr.port == port}
    for process in psutil.process_iter():
        with suppress(OSError):
            found += [process] * (os.getsid(process.pid) in sessions)
    return found


def megabytes(processes: list[psutil.Process]) -> Counter[str]:
    """Proportional set sizes, so that shared pages count once."""
    sizes: Counter[str] = Counter()
    for process in processes:
        with suppress(psutil.Error):
            title = " ".join(process.cmdline()[:1])
            role = next((role for role in ROLES if role in title), "Rest")
            sizes[role] += process.memory_full_info().pss // 2**20
    return sizes


async def watch_memory(url: str, seconds: float) -> None:
    start, processes = time.monotonic(), server_processes(url)
    for sample in range(MEMORY_SAMPLES + 1 if processes else 0):
        await asyncio.sleep(start + sample * seconds / MEMORY_SAMPLES - time.monotonic())
        sizes = await asyncio.to_thread(megabytes, processes)
        parts = ", ".join(f"{role} {size}" for role, size in sorted(sizes.items()))
        print(f"  {time.monotonic() - start:4.0f} s: {sizes.total()} MiB ({parts})", flush=True)


def show(outcomes: list[Outcome]) -> None:
    for kind in (*KINDS, "healthz"):
        if own := [outcome for outcome in outcomes if outcome.kind == kind]:
            line = f"  {kind:9} {dict(sorted(Counter(o.status for o in own).items()))}"
            if times := sorted(1000 * o.seconds for o in own if o.status == "200"):
                ranks = {"median": 0.5, "p95": 0.95, "p99": 0.99, "max": 1}
                shown = (f"{n} {times[round(q * (len(times) - 1))]:.0f}" for n, q in ranks.items())
                line += f"; ms of the 200s: {', '.join(shown)}"
            print(line)


async def measure(client: Client, options: argparse.Namespace) -> None:
    print("Looking for the sustainable rate:" if not options.rate else "At the given rate:")
    if rate := options.rate:
        usual = await client.trial(rate, options.step)
    else:
        rate, usual = await sustainable(client, options.step)
    if not usual:
        raise SystemExit("The server can't sustain that. Give a lower --rate.")
    print(f"Sustainable: {rate:.1f} a second")
    show(usual)

    print(f"At {2 * rate:.1f} a second for {options.seconds:g} s:")
    cpu = time.process_time()
    memory = asyncio.create_task(watch_memory(client.url, options.seconds))
    health = asyncio.create_task(client.health(options.seconds))
    offered = await client.offer(2 * rate, options.seconds)
    end, cpu = time.monotonic(), time.process_time() - cpu
    after = await asyncio.gather(*await client.offer(rate / 2, options.step))
    overload = await asyncio.gather(*offered)
    await memory
    show([*overload, *await health])
    print(f"  This script used {100 * cpu / options.seconds:.0f}% of a core.")

    print(f"Then at {rate / 2:.1f} a second for {options.step:g} s:")
    show(after)
    slowest = {
        kind: max((o.seconds for o in usual if o.kind == kind), default=60) for kind in KINDS
    }
    affected = [o.sent for o in after if o.status != "200" or o.seconds > slowest[o.kind]]
    drained = max(outcome.sent + outcome.seconds for outcome in overload)
    print(f"The overload's last answer came {max(drained - end, 0):.1f} s after its end.")
    if (recovery := max(affected, default=end) - end) > options.step / 2:
        print(f"Not seen to recover: a request sent {recovery:.1f} s after it was still affected.")
    else:
        print(f"Recovered after {recovery:.1f} s.")


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--url", default="http://127.0.0.1:8000")
    parser.add_argument("--seconds", type=float, default=300, help="the overload's length")
    parser.add_argument("--step", type=float, default=20, help="seconds at every other rate")
    parser.add_argument("--rate", type=float, help="the sustainable rate, if it is known")
    parser.add_argument("--mix", type=float, nargs=3, default=[8, 1, 1], metavar=KINDS)
    options = parser.parse_args()
    random.seed(0)
    key = os.environ.get("CRS_API_KEY")
    async with aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0),
        timeout=aiohttp.ClientTimeout(total=120),
        headers={"Authorization": f"Bearer {key}"} if key else {},
    ) as session:
        query = {"messages": [{"role": "user", "content": "Hello"}], "k": 1000}
        first = await session.post(f"{options.url}/v1/recommend", json=query, raise_for_status=True)
        titles = [item["title"] for item in (await first.json())["items"]]
        await measure(Client(session, options.url, options.mix, titles), options)


if __name__ == "__main__":
    asyncio.run(main())
