from server.outage import run_outage
from server.services import Program, RedisServer, serving, until
from support import needs_program, vfy


@needs_program("redis-server")
@needs_program("bwrap")
def test_a_killed_worker_and_a_restarted_redis_lose_nothing_and_count_nothing_twice(tmp_path):
    seen = run_outage(tmp_path, intents=8)
    assert seen["accepted"] <= {200, 202}
    assert [status for status, _ in seen["refusals"]] == [503] * 3
    assert "Redis at 127.0.0.1" in seen["refusals"][0][1]
    assert seen["decisions"] == [["SATISFIED"], ["NOT_MET"]] * 4
    assert seen["attempts"] == [1] * 8
    assert list(seen["streamed"].values()) == [1] * 8
    assert seen["starts_of_the_killed_job"] >= 2


def test_a_worker_without_redis_says_what_to_set(tmp_path):
    done = vfy("worker", "--root", tmp_path)
    assert (done.returncode, "VFY_STORE: is not set" in done.stderr) == (2, True)


@needs_program("redis-server")
def test_a_worker_that_is_told_to_stop_finishes_its_job(project, tmp_path, monkeypatch):
    with RedisServer(tmp_path) as redis:
        monkeypatch.setenv("VFY_STORE", redis.url)
        worker = Program(tmp_path / "log", "worker", "--root", project.root, "--no-sandbox")
        with worker, serving(roots=(project.root,)) as client:
            slow = ['command_succeeds("touch begun; sleep 1")']
            client.post("/v1/intents", json={"id": "i", "constraints": slow, "submit": {}})
            until((project.root / "begun").exists)
            worker.process.terminate()
            assert worker.process.wait(100) == 0
            assert client.get("/v1/intents/i/jobs/first").json()["job"]["status"] == "done"


@needs_program("redis-server")
def test_a_worker_goes_on_where_redis_would_refuse_its_acknowledgements(project, tmp_path, monkeypatch):
    with RedisServer(tmp_path) as redis:
        monkeypatch.setenv("VFY_STORE", redis.url)
        redis.client.set("vfy:celery:unacked", "of the wrong type")
        worker = Program(tmp_path / "log", "worker", "--root", project.root, "--no-sandbox")
        with worker, serving(roots=(project.root,)) as client:
            for name in "ab":
                intent = {"id": name, "constraints": ['file_absent("x")'], "submit": {}}
                client.post("/v1/intents", json=intent)
                until(lambda name=name: client.get(f"/v1/intents/{name}").json()["jobs"][0]["decision"])
            assert client.get("/v1/intents/b").json()["jobs"][0]["status"] == "done"
