from fr_assets.cli import main

main()
