from tensorcase.cli import main

main()
