from textop.cli import main

main()
