from cow_nav.cli import app

app(prog_name="cow-nav")
