import os
import re
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed

import httpx2
import openai
import pytest
import uvicorn

import ensemble
from ensemble.server.app import application


class Counting(ensemble.Annotator):
    calls = 0

    def annotate(self, dialogue):
        Counting.calls += 1
        return [ensemble.Act(dialogue.turns[-1].text, "statement")]


def recite(dialogue):
    return "Heard:  " + "|".join(turn.acts[0].text for turn in dialogue.turns[::2]) + "\nはい"


@pytest.fixture
def serve(make_bot):
    servers = []

    def serve(agent=recite, token="", workers=8, queue=56):
        app = application(make_bot(annotator=Counting, a=agent), "shop", token, workers, queue)
        listener = socket.create_server(("127.0.0.1", 0))
        servers.append(server := uvicorn.Server(uvicorn.Config(app, log_level="critical")))
        threading.Thread(target=server.run, args=[[listener]], daemon=True).start()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
        return openai.OpenAI(base_url=url, api_key=token or "none", max_retries=0)

    yield serve
    for server in servers:
        server.should_exit = True


def ask(client, *texts, **options):
    roles = ["user", "assistant"] * len(texts)
    messages = [{"role": role, "content": text} for role, text in zip(roles, texts, strict=False)]
    system = {"role": "system", "content": "Ignored."}
    return client.chat.completions.create(model="any", messages=[system, *messages], **options)


def test_a_completion_follows_the_requests_history(serve):
    client = serve()
    answer = ask(client, "a", "from another replica", [{"type": "text", "text": "b"}])
    assert answer.choices[0].message.content == "Heard:  a|b\nはい"
    assert answer.ensemble["acts"] == [{"text": "b", "act": "statement"}]
    assert answer.ensemble["candidates"][0].keys() == {"agent", "text", "score"}
    assert [model.id for model in client.models.list()] == [answer.model] == ["shop"]


def test_a_stream_adds_up_to_the_same_text(serve):
    chunks = list(ask(serve(), "a", stream=True))
    assert "".join(each.choices[0].delta.content or "" for each in chunks) == "Heard:  a\nはい"
    assert (chunks[-1].choices[0].finish_reason, chunks[-1].ensemble["agent"]) == ("stop", "a")


def test_a_known_history_is_not_annotated_again(serve):
    client, texts = serve(), []
    Counting.calls = 0
    for text in "abc":
        texts += [text, ask(client, *texts, text).choices[0].message.content]
    assert Counting.calls == 6


def test_a_long_history_is_cut_and_an_old_refused_message_is_no_obstacle(serve):
    texts = [*map(str, range(197)), "x" * 10_001, [{"type": "image_url"}], "b", "c"]
    heard = ask(serve(), *texts).choices[0].message.content
    assert heard.startswith("Heard:  120|122|")


def test_a_local_page_may_ask(serve):
    client, origin = serve(), {"Origin": "http://localhost:3000"}
    response = httpx2.get(f"{client.base_url}models/shop", headers=origin)
    assert (response.json()["id"], response.headers["access-control-allow-origin"]) == ("shop", "*")


def test_32_clients_each_see_only_their_own_conversation(serve):
    client = serve()

    def talk(number):
        texts = []
        for text in ("hi", f"I am {number}", "bye"):
            texts += [text, ask(client, *texts, text).choices[0].message.content]
        return texts[-1]

    with ThreadPoolExecutor(32) as pool:
        found = list(pool.map(talk, range(32)))
    assert found == [f"Heard:  hi|I am {number}|bye\nはい" for number in range(32)]


def test_overload_gets_429_and_health_still_answers(serve):
    free = threading.Event()
    client = serve(lambda _: free.wait(8) and "Done", workers=1, queue=1)
    with ThreadPoolExecutor(3) as pool:
        ending = as_completed([pool.submit(ask, client, "a") for _ in range(3)])
        assert isinstance(next(ending).exception(), openai.RateLimitError)
        assert httpx2.get(str(client.base_url.join("/health"))).json() == {"status": "ok"}
        free.set()
        assert [each.result().choices[0].message.content for each in ending] == ["Done"] * 2


def one(content, role="user", **more):
    return {"json": {"messages": [{"role": role, "content": content}], **more}}


@pytest.mark.parametrize(
    ("request_", "status", "cause"),
    [
        ({"content": b"{"}, 400, "Invalid JSON"),
        ({"content": b"[" * 100_000}, 400, "Invalid JSON"),
        ({"json": {"messages": []}}, 400, "at least 1"),
        ({"json": {"messages": [{"role": "user", "content": "a"}] * 1001}}, 400, "at most 1000"),
        (one("a", "assistant"), 400, "must be the user's"),
        (one(" "), 400, "empty"),
        (one("a" * 10_001), 400, "too long"),
        (one([{"type": "image_url"}]), 400, "text alone"),
        (one("a", n=2), 400, "n: "),
        (one("a" * 1_000_001), 413, "1,000,000 bytes"),
        (one("a") | {"headers": {"Origin": "https://example.org"}}, 403, "localhost"),
        (one("a") | {"headers": {"Host": "example.org"}}, 403, "localhost"),
    ],
)
def test_a_bad_request_gets_an_error_in_openais_shape(serve, request_, status, cause):
    response = httpx2.post(f"{serve().base_url}chat/completions", **request_)
    error = response.json()["error"]
    assert (response.status_code, error.keys()) == (status, {"message", "type", "param", "code"})
    assert cause in error["message"]


def test_a_token_is_checked(serve):
    client = serve(token="secret")
    assert ask(client, "a").choices
    with pytest.raises(openai.AuthenticationError):
        client.with_options(api_key="secreT").models.list()
    with pytest.raises(openai.NotFoundError, match="Not Found"):
        client.embeddings.create(model="any", input="a")


def test_the_command_serves_on_loopback(stub_options, cli):
    command = [sys.executable, "-m", "ensemble", "serve", "--port", "0", *stub_options]
    env = os.environ | {"ENSEMBLE_TOKEN": ""}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=env) as server:
        try:
            url, port = re.search(
                r"(http://127\.0\.0\.1:(\d+)/v1)", server.stderr.readline()
            ).groups()
            assert ask(openai.OpenAI(base_url=url, api_key="none"), "a").ensemble["agent"] == "stub"
            assert "Cannot listen" in cli("serve", "--port", port, *stub_options).stderr
        finally:
            server.terminate()


def test_another_address_needs_a_token(cli):
    result = cli("serve", "--host", "0.0.0.0", env={"ENSEMBLE_TOKEN": ""})
    assert (result.returncode, "set ENSEMBLE_TOKEN" in result.stderr) == (1, True)
