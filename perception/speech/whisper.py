"""Whisper, for names that nobody has listed, free questions, and languages other than English."""

import os

import numpy as np

from perception.errors import InputError, not_installed
from perception.speech.vad import RATE, Sound

HEARD_S = 8
"""The least that the encoder is given. Its own 30 s would be nearly all padding, at four times the cost."""
_TOKENS_PER_S, _POSITIONS_PER_S = 8, 50


class Whisper:
    def __init__(self, model: str, language: str) -> None:
        """`model` is a folder, or a name on the Hugging Face hub, which is asked only if it has not been fetched."""
        os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_IMPLICIT_TOKEN="1")
        try:
            import transformers
        except ImportError:
            raise InputError(f"speech.whisper: {not_installed('transformers')}") from None
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        folder = _folder(model)
        try:
            self._processor = transformers.WhisperProcessor.from_pretrained(folder, local_files_only=True)
            self._model = transformers.WhisperForConditionalGeneration.from_pretrained(folder, local_files_only=True)
        except (OSError, ValueError, TypeError) as error:
            raise InputError(f"speech.whisper: {model} is not a Whisper model.") from error
        tokenizer = self._processor.tokenizer
        multilingual = getattr(self._model.generation_config, "is_multilingual", False)
        task = [f"<|{language}|>", "<|transcribe|>"] if multilingual else []
        if not set(task) <= set(tokenizer.get_vocab()):
            raise InputError(f'speech.language is "{language}", which {model} does not know; use a code such as "de".')
        self._opening = tokenizer.convert_tokens_to_ids(["<|startoftranscript|>", *task, "<|notimestamps|>"])
        self._positions = self._model.model.encoder.embed_positions.weight.data

    def transcribe(self, sound: Sound) -> tuple[str, float]:
        """The words, and the geometric mean of their tokens' probabilities. No words if it ran on without end."""
        import torch

        seconds = max(HEARD_S, len(sound) // RATE + 2)
        features = self._processor.feature_extractor(
            sound.astype(np.float32) / 32768, sampling_rate=RATE, max_length=seconds * RATE, return_tensors="pt"
        ).input_features
        encoder, end = self._model.model.encoder, self._processor.tokenizer.eos_token_id
        encoder.config.max_source_positions = size = seconds * _POSITIONS_PER_S
        encoder.embed_positions = torch.nn.Embedding.from_pretrained(self._positions[:size])
        tokens: list[int] = []
        scores, new, past = [], self._opening, None
        with torch.inference_mode():
            encoded = encoder(features)
            for _ in range(_TOKENS_PER_S * (len(sound) // RATE + 2)):
                step = self._model(encoder_outputs=encoded, decoder_input_ids=torch.tensor([new]), cache=past)
                score, token = step.logits[0, -1, : end + 1].log_softmax(0).max(0)
                scores.append(float(score))
                if token == end:
                    return self._processor.tokenizer.decode(tokens).strip(), float(np.exp(np.mean(scores)))
                new, past = [int(token)], step.cache
                tokens += new
        return "", 0.0


def _folder(model: str) -> str:
    from huggingface_hub import snapshot_download

    if os.path.isdir(model):
        return model
    files = ["*.json", "*.txt", "model.safetensors"]
    try:
        try:
            return str(snapshot_download(model, allow_patterns=files, local_files_only=True))
        except OSError:
            return str(snapshot_download(model, allow_patterns=files))
    except (OSError, ValueError) as error:
        raise InputError(
            f"speech.whisper: {model} is no folder, and could not be fetched from Hugging Face."
        ) from error
