"""Chats with a small random model through examples/chat, and compares with transformers' replies."""

from __future__ import annotations

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
import transformers

EXAMPLE = Path(__file__).resolve().parents[2] / "examples/chat"
sys.path.insert(0, str(EXAMPLE))

import chat  # noqa: E402
import export  # noqa: E402

import runtimes  # noqa: E402

CONTEXT, LONGEST = 192, 12
MESSAGES = ("Hello!", "Tell me about " + "very " * 70 + "long prompts.", "And " * 50, "Thanks.")
"""The second takes two chunks, and the third pushes the first turns out of the cache."""


def main() -> None:
    torch.manual_seed(0)
    tokenizer = transformers.AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
    sizes = {"hidden_size": 64, "intermediate_size": 96, "num_hidden_layers": 2}
    heads = {"num_attention_heads": 4, "num_key_value_heads": 2, "initializer_range": 0.3}
    config = transformers.LlamaConfig(vocab_size=len(tokenizer), **sizes, **heads)
    network = transformers.LlamaForCausalLM(config).eval()

    class Eager(runtimes.Runtime):
        """It reads the whole conversation for each token."""

        def __init__(self) -> None:
            self.tokens: list[int] = []

        def feed(self, tokens, position, context):
            self.tokens[position:] = tokens
            assert len(self.tokens) <= context
            return network(torch.tensor([self.tokens]), logits_to_keep=1).logits.detach().numpy()

    def replies(runtime: runtimes.Runtime) -> list[str]:
        conversation = chat.Conversation(runtime, tokenizer, CONTEXT)
        return ["".join(conversation.reply(message, LONGEST)) for message in MESSAGES]

    wanted = replies(Eager())
    assert len(set(wanted)) == len(MESSAGES)
    with TemporaryDirectory(prefix="graft-chat-") as scratch:
        folder, model = Path(scratch), Path(scratch) / "model"
        network.save_pretrained(model)
        tokenizer.save_pretrained(model)
        export.export(str(model), tokenizer, CONTEXT, folder)
        for file in (folder / f"chat.{ending}" for ending in ("tflite", "circle", "gvk")):
            export.compile_model(folder, file, CONTEXT, ["--quiet"])
            assert replies(runtimes.load(file, threads=1)) == wanted, file.name

        command = [sys.executable, "-B", EXAMPLE / "chat.py", "--model", model, "--folder", folder]
        command += ["--calibrate", f"--context={CONTEXT}", f"--longest-reply={LONGEST}"]
        done = subprocess.run(
            command, input="Hello!\n", capture_output=True, text=True, check=False
        )
        assert done.returncode == 0 and done.stdout.strip(), done.stderr
        assert "in int4" in done.stderr and "with GPTQ" in done.stderr, done.stderr
    print("chat: the three runtimes reply as transformers does")


if __name__ == "__main__":
    main()
