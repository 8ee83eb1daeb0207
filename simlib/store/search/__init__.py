"""The projection of the corpus in Elasticsearch or OpenSearch, and Kibana's views of it."""
