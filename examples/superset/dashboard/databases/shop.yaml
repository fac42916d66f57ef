database_name: Shop
sqlalchemy_uri: postgresql://dashboard:XXXXXXXXXX@localhost:5432/shop
expose_in_sqllab: true
allow_dml: false
allow_csv_upload: false
extra: {}
uuid: 5ddbb20b-676c-53df-b421-699291698837
version: 1.0.0
