from mirlib.cli import main

main()
