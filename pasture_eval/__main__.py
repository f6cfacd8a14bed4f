from pasture_eval.cli import app

app(prog_name="pasture-eval")
