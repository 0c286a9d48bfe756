from setwise.cli import main

main(prog_name="setwise")
