load_from:
  - python_module:
      module_name: fr_assets.definitions
      attribute: defs
      location_name: fr_assets
