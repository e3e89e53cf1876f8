import random
import re
from pathlib import Path

import pytest

from combitree import read_trees
from combitree.readers.files import MOST_BYTES

FIXTURES = Path(__file__).parent / "fixtures"
PMML, PRINTOUT = ((FIXTURES / name).read_text("utf-8") for name in ("wards.pmml", "rpart_two.txt"))
SAVINGS = {
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "blank lines": lambda text: "\n" + text.replace("\n", "\n\n"),
    "title": lambda text: "1) Tree of site 4\n> print(fit)\n" + text,
    "unindented": lambda text: re.sub(" +", " ", text).replace("\n ", "\n").rstrip(),
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("text", [PMML, PRINTOUT], ids=["pmml", "rpart"])
def test_a_file_reads_the_same_however_it_was_saved(read, text, saving):
    assert read(SAVINGS[saving](text))[0].export_text() == read(text)[0].export_text()


def test_a_printout_may_come_from_r_markdown_and_be_followed_by_more_output(read):
    knitted = "".join(f"## {line}\n" for line in PRINTOUT.splitlines()) + "> plot(fit)\n"
    assert read(knitted)[0].export_text() == read(PRINTOUT)[0].export_text()


@pytest.mark.parametrize("encoding", ["UTF-16", "ISO-8859-1"])
def test_pmml_is_read_in_the_encoding_that_it_declares(read, encoding):
    data = PMML.replace("UTF-8", encoding).encode(encoding)
    assert read(data)[0].export_text() == read(PMML)[0].export_text()


def test_an_encoding_that_cannot_be_read_is_named_as_the_cause(read):
    with pytest.raises(ValueError, match="line 12: the file is not UTF-8"):
        read(PRINTOUT.replace("\n\n", "\n", 1).encode("cp1252"))
    with pytest.raises(ValueError, match="encoding cannot be read"):
        read(PMML.replace("UTF-8", "Shift_JIS"))


def test_what_is_not_a_model_file_gets_a_clear_error(read, tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"):
        read_trees(tmp_path / "absent")
    with pytest.raises(ValueError, match="path of a file, not its text"):
        read_trees(PRINTOUT)
    for text in ("", "a,b\n1,2\n"):
        with pytest.raises(ValueError, match="neither PMML nor"):
            read(text)


def test_a_file_over_the_size_limit_is_refused(tmp_path):
    with open(tmp_path / "large", "wb") as file:
        file.truncate(MOST_BYTES + 1)
    with pytest.raises(ValueError, match="over the limit"):
        read_trees(tmp_path / "large")


def damaged(rng, text):
    pieces = re.findall(r"[\w.]+|\W", text) if rng.random() < 0.7 else text.splitlines(True)
    words = [i for i, piece in enumerate(pieces) if piece.strip(' \n<>="/')]
    odd = ["", "0", "-1", "1e308", "1e999", "nan", "Inf", "9" * 30, "\0", "(", ",", "*"]
    for _ in range(rng.randint(1, 3)):
        pieces[rng.choice(words)] = rng.choice([rng.choice(odd), pieces[rng.choice(words)]])
    return "".join(pieces)[: rng.choice([None] * 9 + [rng.randrange(len(text))])]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", ["wards.pmml", "rpart_three.txt", "rpart_means.txt"])
def test_a_damaged_file_gives_a_tree_or_an_error_that_names_it(read, tmp_path, name):
    rng, text, refused = random.Random(0), (FIXTURES / name).read_text("utf-8"), 0
    for _ in range(400):
        try:
            assert read(damaged(rng, text))[0].export_text()
        except ValueError as error:
            assert str(error).startswith(str(tmp_path))
            refused += 1
    assert 0 < refused < 400
