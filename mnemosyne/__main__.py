from mnemosyne.cli import main

main()
