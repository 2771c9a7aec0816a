from mars_corpus.readers.folders import walk


def test_the_pages_of_an_html_export_are_read_and_a_page_that_someone_sent_is_not(tmp_path):
    pages = ["chats/chat_01/messages.html", "chats/chat_01/messages2.html", "export_results.html"]
    for name in [*pages, "chats/chat_01/files/messages.html", "lists/contacts.html"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("<html>")
    assert [file.name for file in walk(tmp_path) if not file.is_attachment] == pages
