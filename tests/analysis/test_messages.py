import pytest

from analysis.messages import form_of, intent_of, question_in
from analysis.model import Step


def form(text, **fields):
    return form_of(Step(key="", role="user", ref=0, text=text, **fields))


FORMS = {
    "silent": ["", " \n", "\u200b\ufeff", "\u3164", "<conversation_data></conversation_data>", "<a>\n <b/>\n</a>"],
    "one_word": [
        *["Ready", "ok.", "?", "继续", "👍", "👍🏽", "ok 👍", "don't", "続けて", "계속", "weiter!", "2", "3.5", "ต่อไป"],
        "<conversation_data>\nReady\n</conversation_data>",
    ],
    "text": [
        *["Keep going", "src/app.py", "README.md", "/etc/hosts", "/tmp", ".env", "https://example.com"],
        *["请帮我重启服务器", "サーバーを再起動して", "a" * 40, "ok,go"],
    ],
    "command": ["/compact", "/review the diff", "!ls -la"],
}


@pytest.mark.parametrize(("text", "expected"), [(text, name) for name, texts in FORMS.items() for text in texts])
def test_form(text, expected):
    assert form(text) == expected


def test_an_attachment_alone_is_not_silence():
    assert form("", attachments=["a.png"]) == "attachment"


INTENTS = {
    "go_ahead": ["Ready", "Keep going", "ok, go ahead please", "weiter", "继续", "👍🏽", "yes", "Do it", "👍👍"],
    "stop": ["stop", "Stop! That is production.", "never mind", "停"],
    "correction": ["No, use the other port", "that's wrong", "Undo those changes", "it still doesn't work", "no"],
    "question": ["ready?", "why is it slow", "Can you measure it?", "?"],
    "instruction": ["stop the server", "continue with the second file only", "go to the docs folder", "push"],
    "unclear": ["", "thanks", "🙂"],
}


@pytest.mark.parametrize(("text", "expected"), [(text, name) for name, texts in INTENTS.items() for text in texts])
def test_intent(text, expected):
    assert intent_of(text, form(text), after_question=False) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [("yes", "answer"), ("no", "answer"), ("7 days", "answer"), ("No, keep them", "answer"), ("go", "go_ahead")],
)
def test_intent_after_a_question(text, expected):
    assert intent_of(text, form(text), after_question=True) == expected


@pytest.mark.parametrize(
    ("reply", "question"),
    [
        ("It is full. May I delete them?", "May I delete them?"),
        ("Which one?\n\n1. Fast\n2. Safe", "Which one?"),
        ("Shall I push? Say the word.", "Shall I push?"),
        ("Why did it fail? The port was taken.\n\nI fixed it.", ""),
        ("See https://example.com/?q=1 for more.", ""),
    ],
)
def test_closing_question(reply, question):
    assert question_in(reply) == question
