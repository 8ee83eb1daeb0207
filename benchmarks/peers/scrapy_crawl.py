#!/usr/bin/env python3
"""Scrapy and trafilatura (pip install scrapy trafilatura) behind `simlib crawl URL --max-pages N --delay S`.

It obeys robots.txt, stays on the host, and writes each article with its title, author and date to a file of JSON Lines
in SIMLIB_HOME. It builds no index. With --fast, trafilatura leaves out its fallback extractors.
"""

import argparse
import os
from pathlib import Path
from urllib.parse import urlsplit

import scrapy
import trafilatura
from scrapy.crawler import CrawlerProcess


class Articles(scrapy.Spider):
    name = "articles"

    def parse(self, response):
        if not isinstance(response, scrapy.http.HtmlResponse):
            return
        found = trafilatura.bare_extraction(response.text, with_metadata=True, include_comments=False, fast=self.fast)
        if found:
            yield {
                "url": response.url,
                "title": found.title,
                "author": found.author,
                "published": found.date,
                "text": found.text,
            }
        for href in dict.fromkeys(response.xpath("//a/@href").getall()):
            yield response.follow(href)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fast", action="store_true")
    parser.add_argument("command", choices=["crawl"])
    parser.add_argument("url")
    parser.add_argument("--max-pages", type=int, default=0)
    parser.add_argument("--delay", type=float, default=1)
    options = parser.parse_args()
    settings = {
        "ROBOTSTXT_OBEY": True,
        "DOWNLOAD_DELAY": options.delay,
        "CLOSESPIDER_PAGECOUNT": options.max_pages,
        "COOKIES_ENABLED": False,
        "TELNETCONSOLE_ENABLED": False,
        "LOG_LEVEL": "ERROR",
        "FEEDS": {Path(os.environ["SIMLIB_HOME"], "articles.jsonl"): {"format": "jsonlines", "encoding": "utf-8"}},
    }
    process = CrawlerProcess(settings)
    process.crawl(
        Articles, start_urls=[options.url], allowed_domains=[urlsplit(options.url).hostname], fast=options.fast
    )
    process.start()


if __name__ == "__main__":
    main()
