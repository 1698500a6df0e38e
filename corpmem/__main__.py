from corpmem.cli import main

main()
