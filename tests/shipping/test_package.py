"""The Debian package, unpacked rather than installed, so that the machine is left as it was."""
import unittest
from pathlib import Path

from installed import BUILD, InstalledCase

PACKAGE = max(Path(BUILD).glob("blendd_*.deb"), key=lambda path: path.stat().st_mtime)


class Package(InstalledCase):
    def setUp(self):
        super().setUp()
        self.output_of("dpkg-deb", "--raw-extract", PACKAGE, self.root)
        self.unit = self.root / "usr/lib/systemd/system/blendd.service"

    def test_it_renders(self):
        self.expect_to_render(self.root / "usr", self.root / "etc/blendd/blendd.conf")

    def test_the_settings_are_a_conffile(self):
        self.assertEqual((self.root / "DEBIAN/conffiles").read_text(), "/etc/blendd/blendd.conf\n")

    def test_it_depends_on_its_libraries_and_fonts(self):
        depends = self.output_of("dpkg-deb", "--field", PACKAGE, "Depends")
        for name in ["libmicrohttpd", "libpango", "librsvg2", "libde265", "fonts-noto-core", "ca-certificates"]:
            self.assertIn(name, depends)
        self.assertNotIn("-dev", depends)

    def test_the_manual_page_formats_without_warnings(self):
        page = self.output_of("man", "--warnings", "--local-file", self.root / "usr/share/man/man1/blendd.1.gz")
        self.assertIn("--max-layers N", page)
        self.assertNotIn("warning", page)

    def test_systemd_accepts_the_unit(self):
        self.unit.write_text(self.unit.read_text().replace("/usr/bin/blendd", f'"{self.root}/usr/bin/blendd"'))
        self.assertNotIn("blendd", self.output_of("systemd-analyze", "verify", "--man=no", self.unit))

    def test_systemd_rates_the_exposure_at_most_1_5_of_10(self):
        self.output_of("systemd-analyze", "security", "--offline=yes", "--threshold=15", self.unit)


unittest.main()
