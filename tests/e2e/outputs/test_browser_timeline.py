"""The page's timeline and its address, in browsers."""
from browsing import PageCase


class BrowserTimeline(PageCase):
    def test_timeline(self):
        self.ctrace("html", "shop", "--max-calls=20", "-o", "few.html")
        self.record("-o", "plain", "--every-call", "./prog")
        self.ctrace("html", "plain", "-o", "plain.html")
        self.record("-o", "kept", "--keep-slow=serve:100ms", "./prog")
        self.ctrace("html", "kept", "-o", "kept.html")
        self.make_counted_page()
        self.browse("timeline.test.js")

    def test_address(self):
        self.write("other.html", "<!doctype html><title>Other</title>")
        self.browse("address.test.js")
