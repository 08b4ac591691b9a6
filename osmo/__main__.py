from osmo.cli.main import main

main()
