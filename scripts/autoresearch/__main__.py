from autoresearch.cli.main import main

main()
