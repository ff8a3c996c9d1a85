"""What a command has left in MLflow."""

from mlflow import MlflowClient


def client_in(folder):
    uri = f"sqlite:///{folder}/mlflow.db"
    return MlflowClient(uri, uri)


def runs(client, query):
    return client.search_runs([client.get_experiment_by_name("crs").experiment_id], query)


def run_named(client, name):
    (run,) = runs(client, f"run_name = '{name}'")
    return run


def children(client, parent):
    found = runs(client, f"tags.mlflow.parentRunId = '{parent.info.run_id}'")
    return sorted(found, key=lambda run: run.info.start_time)
