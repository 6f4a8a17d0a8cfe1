"""A model on disk: a folder with a JSON manifest and arrays. Loading one runs no code from it."""

import hashlib
import io
import secrets
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal
from zipfile import BadZipFile

import msgspec
import numpy as np

from stream_app.errors import InputError
from stream_app.forecast.features import NAMES
from stream_app.forecast.model import Model
from stream_app.forecast.parts import Arrays, pack, unpack
from stream_app.forecast.state_index import Head, StateIndex
from stream_app.forecast.vocabulary import Vocabulary
from stream_app.process.definition import Abstraction
from stream_app.process.process_file import parse_process, process_settings
from stream_app.process.transition_system import TransitionSystem

BUNDLE_FORMAT = 1
MANIFEST = "manifest.json"
_MODEL, _SYSTEM, _WEIGHTS = "model.json", "states.json", "weights.npz"
_FILES = {MANIFEST, _MODEL, _SYSTEM, _WEIGHTS}
_PARTS = ("time", "outcome", "norms", "alarms")


class _Header(msgspec.Struct):
    casecast_bundle: int


class _Manifest(_Header):
    version: str
    process: dict[str, Any]
    metrics: dict[str, Any]
    features: tuple[str, ...]
    """Trees know features by position, and would misread another version's without a word."""
    checksums: dict[str, str]
    """SHA-256 of each other file, and of `process`."""


class _Contents(msgspec.Struct):
    vocabulary: Vocabulary
    abstraction: Abstraction
    horizon: int | Literal["all"]
    supplied: bool
    heads: list[Head]
    parts: dict[str, Any]


def versioned(model: Model) -> Model:
    """With a version that changes whenever its answers could."""
    contents, arrays = _contents(model)
    digest = hashlib.sha256(msgspec.json.encode([process_settings(model.process), contents, model.system]))
    for array in arrays.values():
        digest.update(array.tobytes())
    return replace(model, version=f"{model.process.name}-{digest.hexdigest()[:6]}")


def check_destination(folder: str | Path) -> None:
    """Only an empty folder or an earlier bundle may be replaced."""
    folder = Path(folder)
    try:
        names = {path.name for path in folder.iterdir()} - {".DS_Store"} if folder.exists() else set()
        if names - _FILES or (names and b'"casecast_bundle"' not in (folder / MANIFEST).read_bytes()):
            raise FileExistsError
    except (FileExistsError, FileNotFoundError, NotADirectoryError):
        raise InputError(
            f"{folder}: expected a new folder or a bundle to replace, found other files"
        ) from None
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from None


def save_bundle(model: Model, folder: str | Path) -> None:
    """The folder never holds part of a bundle: the new one is written beside it, then renamed."""
    check_destination(folder)
    target = Path(folder).resolve()
    draft, earlier = (
        target.parent / f".{target.name}.{secrets.token_hex(4)}.{end}" for end in ("new", "old")
    )
    try:
        draft.mkdir(parents=True)
        for name, data in _files(model).items():
            (draft / name).write_bytes(data)
        if target.exists():
            target.rename(earlier)
        draft.rename(target)
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from None
    finally:
        if earlier.exists() and not target.exists():
            earlier.rename(target)
        for leftover in (draft, earlier):
            shutil.rmtree(leftover, ignore_errors=True)


def load_bundle(folder: str | Path) -> Model:
    folder = Path(folder)
    if not (folder / MANIFEST).is_file():
        found = f"no {MANIFEST} in it" if folder.is_dir() else "a file" if folder.exists() else "nothing"
        raise InputError(f"{folder}: expected a folder written by `casecast train`, found {found}")
    try:
        return _model(folder, _manifest(folder))
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}; copy the bundle or train it again") from None
    except InputError:
        raise
    except (msgspec.MsgspecError, BadZipFile, LookupError, TypeError, ValueError) as error:
        raise InputError(f"{folder}: the bundle is damaged ({error}); copy it or train it again") from None


def _contents(model: Model) -> tuple[_Contents, Arrays]:
    arrays: Arrays = {}
    parts = {name: pack(getattr(model, name), arrays) for name in _PARTS}
    states = model.states
    supplied = states.supplied is not None
    heads = list(states.heads)
    return _Contents(model.vocabulary, states.abstraction, states.horizon, supplied, heads, parts), arrays


def _files(model: Model) -> dict[str, bytes]:
    contents, arrays = _contents(model)
    np.savez_compressed(weights := io.BytesIO(), allow_pickle=False, **arrays)
    files = {
        _MODEL: msgspec.json.encode(contents),
        _SYSTEM: msgspec.json.encode(model.system),
        _WEIGHTS: weights.getvalue(),
    }
    process = process_settings(model.process)
    metrics = msgspec.to_builtins(model.metrics, enc_hook=lambda number: number.item())
    manifest = _Manifest(BUNDLE_FORMAT, model.version, process, metrics, NAMES, _checksums(files, process))
    return files | {MANIFEST: msgspec.json.format(msgspec.json.encode(manifest)) + b"\n"}


def _checksums(files: dict[str, bytes], process: dict[str, Any]) -> dict[str, str]:
    contents = files | {"process": msgspec.json.encode(process)}
    return {name: hashlib.sha256(data).hexdigest() for name, data in contents.items()}


def _manifest(folder: Path) -> _Manifest:
    text = (folder / MANIFEST).read_bytes()
    if (found := msgspec.json.decode(text, type=_Header).casecast_bundle) != BUNDLE_FORMAT:
        raise InputError(f"{folder}: expected bundle format {BUNDLE_FORMAT}, found {found}; upgrade Casecast")
    manifest = msgspec.json.decode(text, type=_Manifest)
    if manifest.features != NAMES:
        raise InputError(f"{folder}: expected this version's features, found another's; train it again")
    return manifest


def _model(folder: Path, manifest: _Manifest) -> Model:
    files = {name: (folder / name).read_bytes() for name in (_MODEL, _SYSTEM, _WEIGHTS)}
    for name, checksum in _checksums(files, manifest.process).items():
        if manifest.checksums[name] != checksum:
            raise ValueError(f"{name} does not match its checksum")
    contents = msgspec.json.decode(files[_MODEL], type=_Contents)
    system = msgspec.json.decode(files[_SYSTEM], type=TransitionSystem)
    arrays = dict(np.load(io.BytesIO(files[_WEIGHTS]), allow_pickle=False))
    return Model(
        parse_process(manifest.process, str(folder / MANIFEST)),
        contents.vocabulary,
        StateIndex(
            contents.abstraction, contents.horizon, contents.heads, system if contents.supplied else None
        ),
        system,
        metrics=manifest.metrics,
        version=manifest.version,
        **{name: unpack(contents.parts[name], arrays) for name in _PARTS},
    )
