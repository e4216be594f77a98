from faceviewer import collector


def start() -> None:
    collector.pause_for_imports()
    from faceviewer.cli import main

    main()


if __name__ == "__main__":
    start()
