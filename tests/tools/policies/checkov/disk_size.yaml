metadata:
  id: CKV2_TEAM_1
  name: A disk has at most 500 GB
  category: GENERAL_SECURITY
definition:
  cond_type: attribute
  resource_types: [aws_ebs_volume]
  attribute: size
  operator: less_than_or_equal
  value: 500
