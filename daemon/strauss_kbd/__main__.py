from strauss_kbd.main import main

main()
