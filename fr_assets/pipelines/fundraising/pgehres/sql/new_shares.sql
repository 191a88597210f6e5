-- The rows of files_and_bannerimpressions for the files of the batch.
SELECT file_id, merged_cells.id AS banner_imp_cell_id, keyed_shares.count
FROM keyed_shares
JOIN batch_files USING (filename)
JOIN merged_cells USING (timestamp, banner_key, campaign_key, project_id, language_id, country_id)
