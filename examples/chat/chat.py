"""Chats with a language model that graftc has compiled. Each line that you type is a message."""

from __future__ import annotations

import argparse
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from transformers import AutoTokenizer

import runtimes


def parse_options() -> argparse.Namespace:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "graft/chat"
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct", help="a hub's name, or a folder")
    add("--format", choices=["tflite", "circle", "gvk"], default="tflite", help="of the file")
    add("--weights", choices=["int4", "int8", "fp16"], default="int4", help="as for graftc")
    add("--calibrate", action="store_true", help="take a minute more for GPTQ")
    add("--context", type=int, default=1024, metavar="TOKENS", help="the length of the cache")
    add("--longest-reply", type=int, default=256, metavar="TOKENS", help="then it is cut off")
    add("--prompt", help="answer this, and end")
    # onert's threads spin as they wait, so it all but stops when another program takes a core.
    add("--threads", type=int, default=max((os.cpu_count() or 1) // 2, 1), help="for the runtime")
    add("--folder", type=Path, default=cache, help="where compiled files are kept")
    options = parser.parse_args()
    if options.context % runtimes.CHUNK or options.context <= runtimes.CHUNK:
        parser.error(f"--context must be a multiple of {runtimes.CHUNK}, and more than that")
    options.longest_reply = min(options.longest_reply, options.context // 2)
    return options


def compiled_file(options: argparse.Namespace, tokenizer: Any) -> Path:
    """It is made anew if graftc, or the model's folder, is newer."""
    source = Path(options.model)
    name = re.sub(r"[^\w.-]+", "-", str(source.resolve()) if source.is_dir() else options.model)
    method = options.weights + "-gptq" * options.calibrate
    file: Path = options.folder / f"{name.strip('-')}-{options.context}-{method}.{options.format}"
    sources = [runtimes.BUILD / "graftc", *source.glob("*")]
    if file.exists() and file.stat().st_mtime > max(path.stat().st_mtime for path in sources):
        return file

    import export  # It imports PyTorch, which a compiled model does not need.

    print(f"Exporting {options.model} to {file}", file=sys.stderr)
    options.folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=options.folder) as scratch:
        folder, flags = Path(scratch), ["--weights", options.weights]
        export.export(options.model, tokenizer, options.context, folder)
        if options.calibrate:
            export.write_calibration(tokenizer, 2048, folder / "calibration")
            flags += ["--calibrate", str(folder / "calibration")]
        export.compile_model(folder, file, options.context, flags)
    return file


class Conversation:
    """The oldest turns are forgotten when the cache is full."""

    def __init__(self, runtime: runtimes.Runtime, tokenizer: Any, context: int) -> None:
        self._runtime, self._tokenizer, self._context = runtime, tokenizer, context
        self._turns: list[dict[str, str]] = []
        self._cached: list[int] = []

    def reply(self, message: str, longest: int) -> Iterator[str]:
        """The pieces of the answer, as the likeliest token is chosen each time."""
        tokens = self._prompt_for(message, self._context - longest)
        known = 0
        while (
            known < min(len(self._cached), len(tokens) - 1) and self._cached[known] == tokens[known]
        ):
            known += 1
        start, shown = len(tokens), ""
        for _ in range(longest):
            logits = self._runtime.feed(tokens[known:], known, self._context)
            self._cached, known = tokens.copy(), len(tokens)
            if (token := int(logits.argmax())) == self._tokenizer.eos_token_id:
                break
            tokens.append(token)
            # A token may end within a character.
            text = self._tokenizer.decode(tokens[start:]).rstrip("\N{REPLACEMENT CHARACTER}")
            yield text[len(shown) :]
            shown = text
        self._turns.append({"role": "assistant", "content": shown})

    def _prompt_for(self, message: str, room: int) -> list[int]:
        turns = [*self._turns, {"role": "user", "content": message}]
        while turns:
            prompt = self._tokenizer.apply_chat_template(turns, add_generation_prompt=True)
            if len(prompt.input_ids) <= room:
                self._turns = turns
                return list(prompt.input_ids)
            turns = turns[2:]
        raise ValueError(f"The message takes over {room} tokens. Shorten it, or raise --context.")


def typed_messages() -> Iterator[str]:
    while True:
        try:
            message = input("> " if sys.stdin.isatty() else "")
        except (EOFError, KeyboardInterrupt):
            return
        if message.strip():
            yield message


def main() -> int:
    options = parse_options()
    try:
        tokenizer = AutoTokenizer.from_pretrained(options.model)
    except (OSError, ValueError) as error:
        raise SystemExit(f"{options.model} is no model on the hub or here: {error}") from error
    if not tokenizer.chat_template:
        raise SystemExit(f"{options.model} has no chat template; choose an instruction-tuned model")
    runtime = runtimes.load(compiled_file(options, tokenizer), options.threads)
    conversation = Conversation(runtime, tokenizer, options.context)
    status = 0
    for message in [options.prompt] if options.prompt else typed_messages():
        try:
            for piece in conversation.reply(message, options.longest_reply):
                print(piece, end="", flush=True)
            print()
        except ValueError as error:
            print(error, file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
