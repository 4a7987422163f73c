"""The `semantic` extra: MiniLM vectors, cached by the text that they were made from."""

import json
import sqlite3
from collections.abc import Sequence
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ctx_knowledge.project.database import transaction, with_cached_database
from ctx_knowledge.project.errors import CtxError
from ctx_knowledge.project.extras import require_extra
from ctx_knowledge.project.locate import Project
from ctx_knowledge.project.progress import tracked
from ctx_knowledge.project.trust import require_trusted_setting
from ctx_knowledge.recall.index import Index

_SCHEMA = "CREATE TABLE vectors (hash BLOB PRIMARY KEY, vector BLOB)"
_WEIGHTS = "onnx/model_quantized.onnx"
# The default model is fetched as it was when ctx was tested with it, whatever becomes of it on the hub.
_REVISIONS = {"Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9"}
_MOST_TOKENS = 256
_MOST_CHARACTERS = 20 * _MOST_TOKENS
_MOST_NEAR = 30
# Unrelated sentences score up to about this much with MiniLM.
_LEAST_COSINE = 0.25


def document_vectors(project: Project, documents: Sequence[tuple[str, str]]) -> NDArray[np.float32]:
    """For each title and body, the mean of the title's vector and the whole text's."""
    model = _model_name(project)
    hashes = [blake2b(json.dumps([model, *document]).encode(), digest_size=16).digest() for document in documents]

    def fill(database: sqlite3.Connection) -> NDArray[np.float32]:
        known = dict(database.execute("SELECT hash, vector FROM vectors"))
        missing = {digest: text for digest, text in zip(hashes, documents, strict=True) if digest not in known}
        for digest, (title, body) in tracked(missing.items(), len(missing), "Reading for meaning"):
            known[digest] = _unit(_embed(model, title) + _embed(model, f"{title}. {body}")).tobytes()
            with transaction(database):
                database.execute("INSERT OR REPLACE INTO vectors VALUES (?, ?)", (digest, known[digest]))
        return np.array([np.frombuffer(known[digest], np.float32) for digest in hashes])

    return with_cached_database(project.top, "vectors.sqlite", _SCHEMA, fill)


def nearest_rows(index: Index, text: str) -> dict[int, float]:
    """The rows that are closest to a text in meaning, with their cosines, best first."""
    found = index.database.execute("SELECT row, title, content FROM entries JOIN contents USING (row)").fetchall()
    if not found:
        return {}
    documents = [(title, content.partition("\n")[2].lstrip("\r\n")) for _, title, content in found]
    cosines = document_vectors(index.project, documents) @ _embed(_model_name(index.project), text)
    nearest = np.argsort(-cosines)[:_MOST_NEAR]
    return {found[number][0]: float(cosines[number]) for number in nearest if cosines[number] >= _LEAST_COSINE}


def _model_name(project: Project) -> str:
    require_extra("semantic")
    folder = project.top / Path(project.settings.semantic_model).expanduser()
    require_trusted_setting(project.top, folder)
    if folder.is_dir():
        return str(folder)
    return project.settings.semantic_model


def _embed(model: str, text: str) -> NDArray[np.float32]:
    """One text at a time: int8 weights would make a vector depend on the rest of its batch."""
    tokenizer, session = _load(model)
    start = text[:_MOST_CHARACTERS].encode(errors="replace").decode()
    ids = np.array([tokenizer.encode(start).ids], np.int64)
    given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    states = session.run(None, {item.name: given[item.name] for item in session.get_inputs()})[0]
    return _unit(states[0].mean(axis=0))


def _unit(vector: NDArray[Any]) -> NDArray[np.float32]:
    return np.asarray(vector / np.linalg.norm(vector), np.float32)


@cache
def _load(model: str) -> tuple[Any, Any]:
    import onnxruntime
    from tokenizers import Tokenizer, Truncation

    onnxruntime.disable_telemetry_events()
    tokenizer = Tokenizer.from_file(_model_file(model, "tokenizer.json"))
    tokenizer.padding = None
    tokenizer.truncation = Truncation(max_length=_MOST_TOKENS)
    session = onnxruntime.InferenceSession(_model_file(model, _WEIGHTS), providers=["CPUExecutionProvider"])
    return tokenizer.compile(), session


def _model_file(model: str, name: str) -> str:
    remedy = f"set `semantic_model` to a folder with tokenizer.json and {_WEIGHTS}, or `semantic: false`"
    if Path(model).is_dir():
        if not (Path(model) / name).is_file():
            raise CtxError("no such file", remedy, Path(model) / name)
        return str(Path(model) / name)
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    revision = _REVISIONS.get(model)
    try:
        cached = try_to_load_from_cache(model, name, revision=revision)
        if isinstance(cached, str):
            return cached
        return str(hf_hub_download(model, name, revision=revision))
    except Exception as error:  # The hub's client raises its HTTP library's errors, which differ by version.
        raise CtxError(f"cannot fetch {model}: {type(error).__name__}", remedy) from None
