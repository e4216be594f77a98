from faceviewer.cli import main

main()
