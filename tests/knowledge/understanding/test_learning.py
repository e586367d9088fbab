import hashlib
import json
import subprocess
import sys

import numpy as np
import pytest

from knowledge.understanding import encoder
from knowledge.understanding.examples import read_examples
from knowledge.understanding.interpreter import Interpreter, SiteWords
from knowledge.understanding.learning import learned_from, prepare
from knowledge.understanding.words import read_lexicon
from perception.errors import InputError
from perception.models import ModelError, Published
from perception.percepts.speech import Heard

SPANISH = """
[check_in]
Soy {name} y vengo a ver a {host}.
Me llamo {name}.
Tengo una cita con {host}.
Busco a {host}, me llamo {name}.
Buenos días, soy {name}.
Vengo a ver a {host}.
[delivery]
Traigo un paquete.
Tengo una entrega para ustedes.
[yes]
Sí.
Correcto.
[no]
No.
Está mal.
[emergency.fire]
¡Hay fuego!
Sale humo de la cocina.
"""


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty one, but for the sentence model."""
    model = encoder.PREPARED.checked()
    monkeypatch.setenv("USHER_MODELS", str(tmp_path / "models"))
    encoder.PREPARED.path.parent.mkdir()
    encoder.PREPARED.path.symlink_to(model)


def language(folder, text=SPANISH):
    (folder / "es").mkdir(exist_ok=True)
    (folder / "es" / "examples.txt").write_text(text, "utf-8")
    return folder / "es"


def test_a_further_language_is_one_folder_and_damage_to_what_it_taught_is_named(tmp_path, cache):
    words = SiteWords([language(tmp_path)])
    with pytest.raises(ModelError, match=r"is missing\. Run `usher models`"):
        Interpreter(words)
    prepare(words.folders)
    meaning = Interpreter(words).interpret(Heard("Hola, soy Ines Prado y vengo a ver a Hugo Salas", "console"))
    assert (meaning.language, meaning.intent, meaning.name, meaning.host) == (
        "es",
        "check_in",
        "Ines Prado",
        "Hugo Salas",
    )
    assert Interpreter(words).interpret(Heard("Les traigo dos cajas", "console")).intent == "delivery"

    learned = learned_from(words.folders)
    with (learned.path / "intents.weights.npy").open("r+b") as file:
        file.seek(200)
        file.write(b"damage")
    with pytest.raises(ModelError, match=r"is damaged\. Run `usher models`"):
        Interpreter(words)
    learned.ensure(lambda folder: (folder / "mended").write_text("whole"))
    assert (learned.checked() / "mended").exists()
    assert learned_from([language(tmp_path, SPANISH + "Arde el techo.")]) != learned


def test_a_folder_with_only_phrases_changes_nothing(tmp_path):
    (tmp_path / "it").mkdir()
    assert learned_from([language(tmp_path), tmp_path / "it"]) == learned_from([tmp_path / "es"])


@pytest.mark.parametrize(
    ("text", "message"),
    [("Hola", "line 1: a label"), ("[yes]\n\nSoy {nombre}", "line 3: {nombre} is no blank"), ("[yes]\n[No]", "line 2")],
)
def test_a_fault_in_the_examples_is_named_with_its_line(tmp_path, text, message):
    with pytest.raises(InputError, match=f"examples.txt, {message}"):
        read_examples(language(tmp_path, text))


def test_a_fault_in_the_lists_is_named_with_its_key(tmp_path):
    (tmp_path / "words.toml").write_text('titels = ["Señor"]', "utf-8")
    with pytest.raises(InputError, match=r"words\.toml: titels"):
        read_lexicon(tmp_path)


def test_a_copy_of_a_published_file_has_to_have_its_hash(tmp_path):
    published = Published("someone/model", "main", {"weights": hashlib.sha256(b"right").hexdigest()})
    (tmp_path / "weights").write_bytes(b"wrong")
    with pytest.raises(ModelError, match="not the published file"):
        published.files(tmp_path)
    (tmp_path / "weights").write_bytes(b"right")
    assert published.files(tmp_path) == {"weights": tmp_path / "weights"}


def test_translations_are_near_and_a_batch_changes_no_embedding():
    model, texts = encoder.Encoder(), ["the door is open", "die Tür ist offen", "I like green tea very much"]
    english, german, other = (one.embedding for one in model.encode([text.split() for text in texts]))
    assert english @ german > 0.5 + english @ other
    assert np.allclose(model.encode([texts[1].upper().split()])[0].embedding, german, atol=1e-4)


def test_hear_writes_a_meaning_for_each_line_without_torch_or_the_hub(tmp_path):
    (tmp_path / "said.txt").write_text("I'm Pia Lund, here to see Ivo Marek\n\nOù sont les toilettes ?\n", "utf-16")
    program = "import sys; sys.modules.update(torch=None, huggingface_hub=None); from deploy.cli import main; main()"
    command = [sys.executable, "-c", program, "hear", "--text", "--json", str(tmp_path / "said.txt")]
    lines = map(json.loads, subprocess.run(command, capture_output=True, check=True).stdout.splitlines())
    assert [[one[key] for key in ("type", "language", "intent", "name", "host", "code", "topic")] for one in lines] == [
        ["meaning", "en", "check_in", "Pia Lund", "Ivo Marek", "", ""],
        ["meaning", "", "none", "", "", "", ""],
        ["meaning", "fr", "topic", "", "", "", "Toilets"],
    ]
