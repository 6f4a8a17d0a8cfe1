"""Faust as its guide teaches: an agent takes one event at a time. Its case is in Redis."""

import asyncio

import faust
from redis.asyncio import Redis

from benchmarks.speed.peers.job import Job
from benchmarks.speed.peers.single_case import SingleCase

job = Job()
single = SingleCase(job)


async def main() -> None:
    app = faust.App(
        job.settings.group,
        broker=f"kafka://{job.settings.broker}",
        datadir=job.settings.state,
        key_serializer="raw",
        value_serializer="raw",
        topic_disable_leader=True,
        topic_allow_declare=False,
        web_enabled=False,
        producer_linger=0.05,
    )
    redis, outputs = (
        Redis.from_url(job.settings.redis),
        {n: app.topic(n) for n in (job.predictions, job.alerts)},
    )

    @app.agent(app.topic(job.events))
    async def forecast(stream: faust.Stream) -> None:
        async for case_id, event in stream.items():
            step, stored = single.run([event], await redis.get(case_id))
            for topic, key, value in job.messages(step):
                await outputs[topic].send(key=key, value=value)
            await redis.set(case_id, stored)

    await app.start()
    await app.wait_until_stopped()


if __name__ == "__main__":
    asyncio.run(main())
