"""CLICK's four stages of training."""

from crs_core.click.stages.contrastive import ContrastiveStage
from crs_core.click.stages.explainer import ExplainerStage, RationaleStage
from crs_core.click.stages.recommender import RecommenderStage

__all__ = ["ContrastiveStage", "ExplainerStage", "RationaleStage", "RecommenderStage"]
