"""The recommender in a bundle. Its node vectors are precomputed, so loading needs no graph."""

from collections.abc import Sequence

import torch
from safetensors.torch import load_file
from torch import Tensor

from crs_core.bundle.folder import Bundle
from crs_core.click.recommender.candidates import EVERY_ITEM
from crs_core.click.recommender.dialogues import Dialogue, collate
from crs_core.click.recommender.nodes import NodeIndex, NodeVectors
from crs_core.click.recommender.preference import Preference
from crs_core.encoding.memory import SERVING_CAPACITY
from crs_core.int8.encoder import Int8Encoder, saved_encoder
from crs_core.training.weights import load_weights
from crs_core.understanding.turns import Turn


class StoredRecommender:
    def __init__(self, bundle: Bundle, device: torch.device) -> None:
        folder, int8 = bundle.folder / "recommender", bundle.int8_on(device.type)
        text = saved_encoder(folder / "encoder", bundle.recipe.encoder, int8)
        text.capacity = SERVING_CAPACITY
        self._index, self._device = NodeIndex(bundle.catalog), device
        self._preference = Preference(text, self._index, bundle.recipe)
        exported = "request.text" if isinstance(text, Int8Encoder) else None
        load_weights(self._preference, folder / "preference.safetensors", but=exported)
        self._preference.to(device).eval()
        vectors = load_file(folder / "nodes.safetensors", device=str(device))
        # By columns, one request's product with them takes half the time on a CPU.
        vectors = {name: table.T.contiguous().T for name, table in vectors.items()}
        self._nodes = vectors["nodes"]
        # The items' vectors are [items, width], and all zero unless the recipe has `item_text`.
        self.encoder, self.item_vectors = text, vectors["text"]

    @torch.inference_mode()
    def predict(self, conversations: Sequence[Sequence[Turn]]) -> tuple[Tensor, Tensor]:
        """For each next turn, item logits [conversations, items] and turn-type logits."""
        batch = collate(list(map(Dialogue.next_turn, conversations)), self._index, self._device)
        nodes = NodeVectors(
            self._nodes[: self._index.none], self._nodes[batch.nodes], self.item_vectors
        )
        scores, types = self._preference(batch, nodes, batch.dialogue)
        return scores.cpu(), types.cpu()

    @torch.inference_mode()
    def resemblance(self, items: Sequence[str]) -> Tensor:
        """Each item's to the nearest of these, in values, title and text: [items], from 0 to 3."""
        rows = torch.tensor([self._index.items[item] for item in items])
        cosines = (self.item_vectors[rows] @ self.item_vectors.T / self.item_vectors.shape[1]).cpu()
        # Any two items of one catalogue read somewhat alike.
        worded = (cosines - cosines.mean(1, keepdim=True)).clamp(min=0)
        each = torch.eye(len(rows))[:, None].repeat(1, 2, 1)
        return (self._index.likeness(each, rows, EVERY_ITEM) + worded).amax(0)
