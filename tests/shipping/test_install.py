"""`make install` and `make uninstall`, under a DESTDIR with a space in its name."""
import re
import unittest

from installed import BUILD, InstalledCase


class Install(InstalledCase):
    def make(self, target):
        self.output_of("make", target, f"BUILD={BUILD}", f"DESTDIR={self.root}", "PREFIX=/opt/blendd")

    def setUp(self):
        super().setUp()
        self.make("install-files")
        self.prefix = self.root / "opt/blendd"
        self.config = self.prefix / "etc/blendd/blendd.conf"

    def test_it_renders_away_from_the_checkout(self):
        self.expect_to_render(self.prefix, self.config)

    def test_the_unit_names_the_prefix_without_destdir(self):
        self.assertIn("\nExecStart=/opt/blendd/bin/blendd --config /opt/blendd/etc/blendd/blendd.conf\n",
                      (self.prefix / "lib/systemd/system/blendd.service").read_text())

    def test_the_manual_page_describes_every_command_and_setting(self):
        page = (self.prefix / "share/man/man1/blendd.1").read_text().replace("\\-", "-")
        described = re.findall(r"^\.TP\n\\fB([\w-]+).*\n\\&\w", page, re.MULTILINE)
        settings = re.findall(r"^(?:# )?([\w-]+)", self.output_of(self.prefix / "bin/blendd", "--print-config"), re.M)
        self.assertIn("log-level", settings)
        wanted = {"serve", "render", "sign", "health", "--config", *("--" + name for name in settings)}
        self.assertEqual(wanted - set(described), set())
        self.assertNotRegex(page, "@[A-Z]+@")

    def test_the_program_is_hardened(self):
        headers = self.output_of("readelf", "-W", "--segments", "--dynamic", "--dyn-syms", self.prefix / "bin/blendd")
        for sign in [r"Flags:.* PIE", "BIND_NOW", "GNU_RELRO", r"GNU_STACK.* RW ", "__stack_chk_fail", "printf_chk"]:
            self.assertTrue(re.search(sign, headers), sign)
        self.assertFalse(re.search("RPATH|RUNPATH|TEXTREL", headers))

    def test_uninstall_leaves_no_file(self):
        self.make("uninstall")
        self.assertEqual([path for path in self.root.rglob("*") if not path.is_dir()], [])

    def test_changed_settings_outlive_install_and_uninstall(self):
        self.config.write_text("threads = 3\n")
        self.make("install-files")
        self.make("uninstall")
        self.assertEqual(self.config.read_text(), "threads = 3\n")


unittest.main()
