import json
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import ensemble
from ensemble.training.examples import rivals

KEY = "sk-secret-123"


def said(text, finish="stop"):
    return 200, {"choices": [{"message": {"content": text}, "finish_reason": finish}]}


@pytest.fixture
def endpoint():
    """Gives its `answers` in turn, and keeps the `requests`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            server.requests.append((self.path, self.headers["authorization"], body))
            status, answer, *headers = server.answers.pop(0)
            if answer == "hang":
                return ended.wait()
            self.send_response(status)
            for header in headers:
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

        def log_message(self, *_):
            pass

    server, ended = ThreadingHTTPServer(("127.0.0.1", 0), Handler), threading.Event()
    server.answers, server.requests = [], []
    server.url = f"http://127.0.0.1:{server.server_port}/v1"
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    ended.set()
    server.shutdown()
    server.server_close()


@pytest.fixture
def bot(write, endpoint, load_with_stub, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY + "\n")

    def bot(more="", top="", only=("llm", "stub"), url=endpoint.url):
        toml = f"{top}\nannotators.speech-acts.enabled = false\n"
        toml += f"[agents.llm]\nurl = '{url}'\nmodel = 'm'\n{more}"
        return load_with_stub(write("bot.toml", toml).parent, only)

    return bot


def test_it_is_sent_the_prompt_the_recent_turns_and_the_key(bot, endpoint):
    endpoint.answers += [said("One."), said("Two."), said("Three.")]
    chat = bot("key_env = 'MY_KEY'\nsystem = 'Be brief.'\nturns = 4", only=["llm"]).conversation()
    assert [chat.say(text).text for text in "abc"] == ["One.", "Two.", "Three."]
    path, authorization, body = endpoint.requests[-1]
    assert (path, authorization, body["model"]) == ("/v1/chat/completions", f"Bearer {KEY}", "m")
    assert [tuple(each.values()) for each in body["messages"]] == [
        *[("system", "Be brief."), ("user", "b"), ("assistant", "Two."), ("user", "c")]
    ]


def test_no_key_is_sent_unless_one_is_named(bot, endpoint, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    endpoint.answers.append(said("Hi."))
    bot().conversation().say("a")
    assert endpoint.requests[0][1] is None
    with pytest.raises(ensemble.BotError, match="key_env must name") as raised:
        bot(f"key_env = '{KEY}'").prepare()
    assert KEY not in str(raised.value)


@pytest.mark.parametrize(
    ("answers", "text"),
    [
        ([(429, {}), (500, {}), said("At last.")], "At last."),
        ([said("It is 3.5 m. It weighs about", "length")], "It is 3.5 m."),
        ([said("Steps:\n1. Mix it.\n2.", "length")], "Steps:\n1. Mix it."),
        ([said("- milk\n- eggs\n- bre", "length")], "- milk\n- eggs"),
        ([said([{"type": "text", "text": "In parts."}])], "In parts."),
        ([said("晴れです。明日は", "length")], "晴れです。"),
        ([said("<think>Hmm.</think>\nYes")], "Yes"),
    ],
)
def test_what_can_be_saved_is_said(bot, endpoint, answers, text):
    endpoint.answers += answers
    assert bot(only=["llm"]).conversation().say("a").text == text


@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        ([(500, {})] * 3, "answered 500"),
        ([(429, {}, ("Retry-After", "60"))], "answered 429"),
        ([(401, {"error": {"message": f"Wrong key {KEY[:9]}"}})], "401 Unauthorized"),
        ([(404, {"error": {"message": f"No m for {KEY}"}})], "No m for [key]"),
        ([(307, {}, ("Location", "/elsewhere"))], "answered 307"),
        ([(200, ["what"])], "not a chat completion"),
        ([said(None)], "was empty"),
        ([said("<think>Hmm. So", "length")], "cut off"),
        ([(200, "hang")], "in time"),
    ],
)
def test_another_agent_answers_when_it_fails(bot, endpoint, answers, cause):
    endpoint.answers += [*answers, said("Back again, and at great length.")]
    chat = bot("key_env = 'MY_KEY'\ntimeout = 3").conversation()
    reply = chat.say("a")
    assert reply.agent == "stub"
    assert cause in reply.errors[0].error
    assert KEY[:9] not in repr(reply)
    assert chat.say("b").agent == "llm"


def test_it_gives_up_by_the_turns_deadline_and_is_asked_again(bot, endpoint):
    endpoint.answers += [(200, "hang"), said("Back again, and at great length.")]
    chat = bot(top="deadline = 2").conversation()
    assert chat.say("a").agent == "stub"
    time.sleep(0.5)
    assert chat.say("b").agent == "llm"


def test_an_endpoint_that_is_down_is_reported(bot):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        reply = bot(url=f"http://127.0.0.1:{unheard.getsockname()[1]}").conversation().say("a")
    assert (reply.agent, reply.errors[0].error[:12]) == ("stub", "cannot reach")


def test_several_have_their_own_names_and_the_last_is_spared(bot, endpoint):
    endpoint.answers.append(said("A long answer from the first."))
    second = f"[agents.big]\ntype = 'llm'\nurl = '{endpoint.url}'\nmodel = 'b'\nask = 'last'"
    reply = bot(second, "good_enough = 0.01", ["llm", "big"]).conversation().say("a")
    assert (reply.agent, reply.unasked, len(endpoint.requests)) == ("llm", ("big",), 1)
    with pytest.raises(ensemble.BotError, match="type 'lmm'"):
        bot("[agents.big]\ntype = 'lmm'")


def test_it_is_off_unless_configured_and_never_asked_in_training(bot):
    assert {"llm", "faq"}.isdisjoint(agent.name for agent in ensemble.load().agents)
    configured = bot(only=None)
    assert {each.name for each in {*configured.agents} - {*rivals(configured)}} == {"llm"}


def test_a_users_own_agent_may_have_its_name(make_bot):
    assert make_bot(llm="Mine").conversation().say("a").text == "Mine"


def test_a_local_model(write, tiny, load_with_stub):
    from transformers import GPT2Config, GPT2LMHeadModel, PreTrainedTokenizerFast

    folder = write("model/.keep", "").parent
    tokenizer = PreTrainedTokenizerFast(tokenizer_file=str(tiny / "tokenizer.json"))
    tokenizer.chat_template = "{% for each in messages %}{{ each.content }} {% endfor %}"
    tokenizer.save_pretrained(folder)
    sizes = {"n_embd": 8, "n_layer": 1, "n_head": 1, "bos_token_id": 0, "eos_token_id": 0}
    model = GPT2LMHeadModel(GPT2Config(vocab_size=len(tokenizer), **sizes))
    stop, end = tokenizer.convert_tokens_to_ids("!"), model.transformer.ln_f
    end.weight.data.zero_()  # so that it always writes "!"
    end.bias.data = model.lm_head.weight.data[stop].fill_(1).clone()
    model.save_pretrained(folder)
    toml = "annotators.speech-acts.enabled = false\n[agents.llm]\nmodel = '{}'\nmax_tokens = 3"
    bot = load_with_stub(write("bot.toml", toml.format(folder)).parent, ["llm"])
    assert bot.conversation().say("ask1").text.replace(" ", "") == "!!!"
    with pytest.raises(ensemble.BotError, match="Cannot load"):
        load_with_stub(write("bot.toml", toml.format(tiny.parent)).parent, ["llm"]).prepare()
