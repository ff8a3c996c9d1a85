"""Settings under which runs on different workers can be compared."""

from tests.toy import every_stage

# No dropout, which is each worker's own. Adam's coupled decay makes the result depend on the
# gradient's scale. Odd batches split unevenly, and a batch of one leaves a worker with nothing.
# A key's bias has no gradient but rounding noise, which Adam's usual eps would turn into steps.
EXACT = [
    "encoder.dropout=0",
    "recommender.dropout=0",
    "engine.precision=fp32",
    *every_stage("optimizer=adam", "weight_decay=0.1", "eps=1e-4", "batch=7", "validation_size=8"),
    "rationales.batch=1",
    "knoformer.guidance=0.3",
    "knoformer.lr=1e-3",  # At its own, rounding noise alone moves the selector by 1e-5.
]
CLOSE = {"atol": 1e-5, "rtol": 1e-4}
