"""The ways in which people and spreadsheets save the same rows."""

import csv
import gzip
import io
import re

import openpyxl


def delimited(rows, delimiter="\t", quoting=csv.QUOTE_MINIMAL, end="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, quoting=quoting, lineterminator=end).writerows(rows)
    return text.getvalue()


def workbook(rows):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(content)
    return content.getvalue()


def _decimal_commas(rows):
    return [[re.sub(r"^(-?\d+)\.(\d+)$", r"\1,\2", str(cell)) for cell in row] for row in rows]


FORMS = {
    "plain": lambda rows: delimited(rows),
    "gzip": lambda rows: gzip.compress(delimited(rows).encode()),
    "crlf": lambda rows: delimited(rows, end="\r\n"),
    "cr": lambda rows: delimited(rows, end="\r"),
    "no last line end": lambda rows: delimited(rows)[:-1],
    "blank lines at the end": lambda rows: delimited(rows) + "\n\t\t\n\n",
    "bom": lambda rows: delimited(rows).encode("utf-8-sig"),
    "utf-16": lambda rows: delimited(rows, end="\r\n").encode("utf-16"),
    "cp1252": lambda rows: delimited(rows).encode("cp1252"),
    "commas": lambda rows: delimited(rows, ","),
    "semicolons": lambda rows: delimited(_decimal_commas(rows), ";"),
    "quoted": lambda rows: delimited(rows, quoting=csv.QUOTE_ALL),
    "trailing cells": lambda rows: delimited([*row, "", ""] for row in rows),
    "padded": lambda rows: delimited([f" {cell}\u00a0" for cell in row] for row in rows),
    "title": lambda rows: delimited([["Table S1"], [], *rows]),
}
