from ownwords.cli import main

main()
