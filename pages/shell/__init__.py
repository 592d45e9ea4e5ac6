"""What surrounds the pages: the server, the session, the sidebar, saving and opening."""
