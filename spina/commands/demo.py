import click


@click.command("demo")
@click.option("--browser/--no-browser", default=True, help="Open the app when it is ready (on).")
def command(browser: bool) -> None:
    """Try a small real network on this machine. It reads none of your files, and leaves nothing behind."""
    from contextlib import suppress

    from spina.demo.network import local_network
    from spina.demo.tour import run_demo

    with suppress(KeyboardInterrupt), local_network() as network:
        run_demo(network, browser=browser)
